"""How much to run, and running it over many seeds."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from joblib import Parallel, delayed, parallel_config

from ttaudio.errors import UserError

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")
QUICK_SEEDS = 2
CONNECT_SECONDS = 10


@dataclass(frozen=True)
class Plan:
    first_seed: int = 0
    seeds: int = 10
    quick: bool = False

    def pick(self, full: Value, quick: Value) -> Value:
        return quick if self.quick else full

    def sweep(self, run: Callable[..., Value], cases: Mapping[Key, tuple[Any, ...]]) -> dict[Key, list[Value]]:
        """`run(*arguments, seed)` for the arguments of each case and every seed."""
        seeds = range(self.first_seed, self.first_seed + self.pick(self.seeds, min(self.seeds, QUICK_SEEDS)))
        results = iter(Parallel()(delayed(run)(*arguments, seed) for arguments in cases.values() for seed in seeds))
        return {case: [next(results) for _ in seeds] for case in cases}


@contextmanager
def workers(cluster: str | None = None) -> Iterator[None]:
    """Sweeps use every core, or the Dask cluster whose scheduler has this address."""
    if cluster is None:
        with parallel_config(n_jobs=-1):
            yield
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise UserError("--cluster needs Dask. Install it with: pip install distributed") from error
    try:
        client = Client(cluster, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise UserError(f"No Dask scheduler at {cluster}. Give its address, such as tcp://127.0.0.1:8786.") from error
    with client:
        if not client.nthreads():
            raise UserError(f"The Dask cluster has no workers. Start some with: dask worker {cluster}")
        try:
            client.run(_require_ttaudio())
        except ImportError as error:
            raise UserError("A Dask worker cannot import ttaudio. Install it on every worker.") from error
        with parallel_config(backend="dask", n_jobs=-1):
            yield


def _require_ttaudio() -> Callable[[], object]:
    """A local function travels to a worker whole; one of this module would need ttaudio just to arrive."""
    return lambda: __import__("ttaudio.experiments.runs").__name__
