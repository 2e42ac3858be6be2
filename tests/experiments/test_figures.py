import csv
import os
import sys

import joblib
import pytest
from matplotlib.image import imread

from ttaudio import UserError
from ttaudio.experiments import runs
from ttaudio.experiments.plan import Plan, workers


def test_every_figure_is_drawn_with_the_papers_values_beside_ours(cli, tmp_path):
    printed = cli("figures", "-o", "new/figures", "--quick").stdout
    pictures = sorted((tmp_path / "new/figures").glob("*.png"))
    assert len(pictures) == 11
    assert all(imread(picture).std() > 0.05 for picture in pictures)
    with (tmp_path / "new/figures/results.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert {row["figure"] for row in rows} == {picture.stem for picture in pictures}
    assert float(rows[0]["ours"]) == pytest.approx(1 / 3, abs=0.03)
    assert "(paper: about 0.8)" in printed


def test_a_file_in_the_folders_place_is_refused_and_kept(cli, tmp_path):
    (tmp_path / "taken").write_text("notes")
    assert "Cannot make the folder" in cli("figures", "-o", "taken", ok=False).stderr
    assert (tmp_path / "taken").read_text() == "notes"


def test_workers_give_the_results_of_a_single_process():
    plan, cases = Plan(first_seed=3, seeds=3), {agents: ("ensemble", agents, 2000) for agents in (3, 5)}
    with workers():
        shared, processes = plan.sweep(runs.settling_time, cases), plan.sweep(lambda seed: os.getpid(), {0: ()})
    assert shared == {key: [runs.settling_time(*case, seed) for seed in (3, 4, 5)] for key, case in cases.items()}
    assert (os.getpid() in processes[0]) == (joblib.cpu_count() == 1)


def test_a_cluster_without_dask_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(UserError, match="pip install distributed"), workers("tcp://127.0.0.1:8786"):
        pass


def test_the_printed_constants_do_not_learn_and_the_defaults_do():
    printed, default = ({"gain": 0.3, "every_step": True}, {})
    assert runs.reward_curve(2, 6000, printed, 0)[-1] < 0.1 < 0.7 < runs.reward_curve(2, 6000, default, 0)[-1]
