"""The phase `pay` with one item, `charge`, on a main that the remote has."""

import pytest
from plan_kit import plan

TEST = "test:tests/test_pay.py::test_charge"
TEST_FILE = "def test_charge():\n    assert True\n\n\ndef test_other():\n    assert True\n"


def publish(repo):
    repo.settle()
    repo.git("push", "-q", "origin", "HEAD")


def build(repo, path="src/pay.py", text="def charge(): ...\n"):
    repo.write(path, text)
    return repo.commit(f"Write {path}")


def proofs(repo, *options):
    """What the PROOF rules raise, and whatever keeps them from running."""
    return repo.raised("--only", "PROOF-*", *options)


@pytest.fixture(name="planned")
def planned_fixture(repo):
    plan(repo, "add-item pay 'Charge a card' --id charge")
    repo.add_remote()
    publish(repo)
    return repo
