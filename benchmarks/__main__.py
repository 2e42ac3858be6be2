"""Runs the benchmarks by name, or all of them. Each is a module with `run(options)`, which yields lines."""

import argparse
import pkgutil
from importlib import import_module
from pathlib import Path

names = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)]) if module.name[0] != "_"]
parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of: {', '.join(names)}")
parser.add_argument("--quick", action="store_true", help="short runs, to try the benchmarks themselves")
parser.add_argument("--recordings", type=Path, help="a folder of labelled recordings; see docs/benchmarks.md")
parser.add_argument("--pictures", type=Path, default=Path("benchmark-pictures"), help="where plots go")
options = parser.parse_args()
if unknown := set(options.names) - set(names):
    parser.error(f"no such benchmark: {', '.join(unknown)}")
for name in options.names or names:
    print(f"== {name}", flush=True)
    for line in import_module(f"benchmarks.{name}").run(options):
        print(line, flush=True)
