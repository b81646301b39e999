"""Recorded facts, and migrations: the claims about other files."""

import hashlib
import json

import pytest
from findings import ids, the

OPTIONS = ("--no-git", "--today", "2026-03-11")
FEE = {
    "id": "fee",
    "value": 4,
    "source": "fee.txt",
    "source_hash": f"sha256:{hashlib.sha256(b'4').hexdigest()}",
    "method": "cat fee.txt",
    "verified_at": "2026-03-01",
    "ttl_days": 10,
    "used_in": ["README.md"],
}


def record(repo, fact, **more):
    repo.write("fee.txt", "4")
    repo.write("README.md", "It costs <!--casp:fact fee-->4<!-- /casp:fact --> cents.")
    repo.write("casp/facts.json", json.dumps({"facts": [FEE | fact], **more}, indent=2))


def test_a_sound_fact_passes_six_rules(repo):
    record(repo, {"source": ".\\fee.txt", "verified_at": "2026-03-01T09:30:00Z"})
    findings = repo.json("check", "--only", "FACT-*", *OPTIONS)["findings"]
    assert [f"{finding['severity']} {finding['id']}" for finding in findings] == [
        f"pass fact.{name}"
        for name in ("source.fee", "hash.fee", "ttl.fee", "used_in.fee.README.md", "method.fee", "trap.fee")
    ]


@pytest.mark.parametrize(
    ("change", "finding"),
    [
        ({"id": 7}, "fail fact.file"),
        ({"method": ["cat"]}, "fail fact.file"),
        ({"used_in": False}, "fail fact.file"),
        ({"source": None}, "fail fact.source.fee"),
        ({"source": "external: "}, "fail fact.source.fee"),
        ({"source": "../repo/fee.txt"}, "fail fact.source.fee"),
        ({"source": "src"}, "fail io.src"),
        ({"source": "README.md"}, "fail fact.hash.fee"),
        ({"source_hash": "sha256:"}, "fail fact.hash.fee"),
        ({"ttl_days": 5}, "warn fact.ttl.fee"),
        ({"ttl_days": 4.9}, "fail fact.ttl.fee"),
        ({"ttl_days": True}, "fail fact.ttl.fee"),
        ({"ttl_days": "ten"}, "fail fact.ttl.fee"),
        ({"ttl_days": 1e300}, "fail fact.ttl.fee"),
        ({"verified_at": "2026-02-30"}, "fail fact.ttl.fee"),
        ({"verified_at": "03/01/2026"}, "fail fact.ttl.fee"),
        ({"verified_at": ["2026-03-01"]}, "fail fact.ttl.fee"),
        ({"verified_at": "9999-12-31"}, "fail fact.ttl.fee"),
        ({"used_in": ["fee.txt"]}, "warn fact.used_in.fee.fee.txt"),
        ({"used_in": ["../README.md"]}, "warn fact.used_in.fee.../README.md"),
        ({"method": " "}, "warn fact.method.fee"),
        ({"method": "docker stats db \\\n  --no-stream"}, "fail fact.trap.fee"),
    ],
    ids=str,
)
def test_one_defect_in_a_fact_is_one_finding(repo, change, finding):
    record(repo, change)
    assert ids(repo, *OPTIONS) == [finding]


def test_a_teams_traps_are_a_list_of_text(repo):
    record(repo, {}, traps=["", " CAT "])
    assert ids(repo, *OPTIONS) == ["fail fact.trap.fee"]
    record(repo, {}, traps={})
    assert ids(repo, *OPTIONS) == ["fail fact.file"]


@pytest.mark.parametrize("text", ["", "[]", '{"facts": {}}', '{"facts": [], "facts": []}'])
def test_a_malformed_file_of_facts_fails(repo, text):
    repo.write("casp/facts.json", text)
    assert ids(repo, *OPTIONS) == ["fail fact.file"]


def test_a_source_may_be_binary_and_larger_than_a_document(repo):
    data = b"\0\xff" * (5 << 20)
    repo.write("dump.bin", data)
    record(repo, {"source": "dump.bin", "source_hash": f"sha256:{hashlib.sha256(data).hexdigest().upper()}"})
    assert ids(repo, *OPTIONS) == []


def test_migrations_are_tracked_listed_and_there(repo):
    repo.write("db/001_users.sql", "")
    repo.set_state(migrations_dir="db/")
    assert ids(repo, "--no-git") == ["warn migrations.untracked"]
    repo.set_state(migrations_applied=["001_users"])
    assert ids(repo, "--no-git") == []
    repo.set_state(migrations_dir="database")
    assert ids(repo, "--no-git") == ["fail migrations.dir"]


def test_a_link_to_nothing_is_no_migration(repo):
    repo.write("db/001_users.sql", "")
    repo.write("db/sql", "")
    (repo.root / "db/002_orders.sql").symlink_to("gone.sql")
    repo.set_state(migrations_dir="db", migrations_applied=["001_users", "002_orders"])
    finding = the(repo, "--no-git")
    assert finding["id"] == "migrations.match"
    assert (finding["expected"], finding["actual"]) == ("001_users", "001_users, 002_orders")
