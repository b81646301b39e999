import json

import pytest

PRICE = {"id": "price.eur", "value": 4, "source": "price.txt", "method": "cat price.txt", "ttl_days": 10, "own": [1]}


@pytest.fixture
def priced(repo):
    repo.write("price.txt", "4\n")
    repo.write("casp/facts.json", json.dumps({"facts": [PRICE]}, indent=4))
    return repo


def test_verify_records_value_hash_date_and_commit(priced):
    priced.write("price.txt", "5\n")
    priced.casp("fact", "verify", "price.eur", "--yes", CASP_TODAY="2026-03-01")
    (entry,) = json.loads(priced.read("casp/facts.json"))["facts"]
    assert entry.items() >= {("value", "5"), ("verified_at", "2026-03-01")} and entry["own"] == [1]
    assert entry["verified_commit"] == priced.git("rev-parse", "--short", "HEAD")
    assert priced.json("fact", "check", "--today", "2026-03-02")["summary"] == {"pass": 5, "warn": 0, "fail": 0}


def test_the_three_views_agree(priced):
    priced.casp("fact", "verify", "price.eur", "--yes", CASP_TODAY="2026-03-01")
    assert priced.json("fact", "stale", "--today", "2026-03-11") == []
    (stale,) = priced.json("fact", "stale", "--today", "2026-03-12", code=1)
    assert stale["id"] == "price.eur" and "is stale" in stale["reasons"][0]
    assert priced.json("fact", "list", "--today", "2026-03-12") == [
        {"id": "price.eur", "value": 4, "source": "price.txt", "verified_at": "2026-03-01", "fresh": False}
    ]
    priced.casp("fact", "check", "--today", "2026-03-12")
    priced.casp("fact", "check", "--today", "2026-04-12", code=1)


@pytest.mark.parametrize(
    "words",
    [
        "check",
        "fact list",
        "fact stale",
        "fact check",
        "status",
        "fact verify price.eur",
        "fact verify price.eur --yes -n",
    ],
)
def test_nothing_runs_a_method_without_consent(priced, words):
    priced.replace("casp/facts.json", "cat price.txt", "touch ran")
    priced.casp(*words.split(), code=None)
    assert not (priced.root / "ran").exists()


@pytest.mark.parametrize(
    ("method", "cause"), [("echo oops >&2; exit 3", "exited with 3"), ("true", "must print a value")]
)
def test_a_failed_measurement_records_nothing(priced, method, cause):
    priced.replace("casp/facts.json", "cat price.txt", method)
    before = priced.files()
    assert cause in priced.casp("fact", "verify", "price.eur", "--yes", code=1).err
    assert priced.files() == before


@pytest.mark.parametrize("verb", ["list", "stale"])
def test_a_malformed_file_is_not_an_empty_one(priced, verb):
    priced.write("casp/facts.json", '{"facts": [\n3]}')
    assert "casp/facts.json:2" in priced.casp("fact", verb, code=1).err


def test_one_unreadable_source_does_not_hide_the_other_facts(repo):
    entry = {"value": "1", "method": "echo 1", "ttl_days": 5, "verified_at": "2026-03-01"}
    facts = [entry | {"id": "folder", "source": "src"}, entry | {"id": "sound", "source": "external:x"}]
    repo.write("casp/facts.json", json.dumps({"schema_version": 1, "facts": facts}))
    assert [fact["fresh"] for fact in repo.json("fact", "list", "--today", "2026-03-02")] == [False, True]
    assert "recorded sound" in repo.casp("fact", "verify", "sound", "--yes").out


def test_a_method_that_no_shell_takes_is_refused(repo):
    fact = {"id": "a", "value": "1", "source": "external:x", "method": "echo \0"}
    repo.write("casp/facts.json", json.dumps({"schema_version": 1, "facts": [fact]}))
    assert "no shell takes" in repo.casp("fact", "verify", "a", "--yes", code=1).err
