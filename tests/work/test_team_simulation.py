"""`PULL_REQUESTS=1000 SEED=7 pytest -s tests/work/test_team_simulation.py` runs a longer or another history."""

import os

import pytest
from team_simulation import LANDINGS, Team

PULL_REQUESTS, SEED = int(os.environ.get("PULL_REQUESTS", 24)), int(os.environ.get("SEED", 1))


@pytest.mark.parametrize("queue", ["derived", "stored"])
def test_main_stays_green_whatever_lands(tmp_path, monkeypatch, queue):
    counts = Team(tmp_path, queue, SEED, monkeypatch).run(PULL_REQUESTS)
    print(queue, dict(counts))
    assert all(counts[event] for event in (*LANDINGS, "shipped", "review fix", "stacked", "no casp"))
