"""A clean working tree, its commit and a fresh clone get one verdict."""

import hashlib
import json
import os
import random

import pytest
from support import CASP, Repo, prompt_at

RUNS = int(os.environ.get("RUNS", 16))
NO_ENV = 'rule TEAM-ENV-001 "No env file" { fail "an env file" if files.exists("src/.env") }'
SEEN = """rule TEAM-SEEN-001 "What is there" {
  for path in files.glob("**/*.txt") { warn "{path} {files.sha256(path)} {files.text(path)}" }
  for path in ["src/.env", "out", "lib", "lib/b.txt", "empty"] { fail "{path} exists" if files.exists(path) }
}"""


def add_submodule(repo, path, name, text):
    other = Repo(repo.root.parent / "other").start()
    other.write(name, text)
    other.commit()
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(other.root), path)


def record(repo, source, digest):
    fact = {"id": "f", "source": source, "source_hash": f"sha256:{digest}", "method": "echo 1"}
    repo.write("casp/facts.json", json.dumps({"facts": [fact | {"verified_at": "2026-01-01", "ttl_days": 99999}]}))


@pytest.mark.parametrize("seed", range(RUNS))
def test_whatever_is_ignored_left_out_or_converted(repo, seed):
    rng = random.Random(seed)
    files = ["a.txt", "src/.env", "out/c.txt", "lib/b.txt", "lib/deep/d.txt", "db/001.sql", "db/002.sql", "casp/e.txt"]
    for path in rng.sample(files, 6):
        repo.write(path, f"{path}\nmore\n")
    (repo.root / "empty").mkdir()
    repo.write(".gitignore", "\n".join(rng.sample([*files, "out/", "lib/", "*.txt", "deep/"], rng.randint(0, 4))))
    repo.write("rules/seen.casp", SEEN)
    repo.set_state(migrations_dir="db", migrations_applied=["001"])
    record(repo, source := rng.choice(files), hashlib.sha256(f"{source}\nmore\n".encode()).hexdigest())
    repo.prompt(
        "pay", next_after="cart", items=f"[{{id: a, title: A, done: {{evidence: 'file:{rng.choice(files)}'}}}}]"
    )
    if rng.random() < 0.3:
        add_submodule(repo, "vendor", "v.txt", "theirs\n")
    repo.settle()
    clone = repo.clone(*rng.choice([[], ["-c", "core.autocrlf=true"], ["-c", "index.version=4"]]))
    if rng.random() < 0.5:
        clone.git(
            "sparse-checkout",
            "set",
            rng.choice(["--sparse-index", "--no-sparse-index"]),
            "casp",
            rng.choice(["src", "docs"]),
        )
    reports = [r.json("check", *flags, code=None) for r, flags in [(repo, []), (repo, ["--rev", "HEAD"]), (clone, [])]]
    said = [[(f["rule"], f["severity"], f["label"]) for f in report["findings"]] for report in reports]
    assert said[0] == said[1] == said[2]


@pytest.mark.parametrize("path", ["rules", "casp/rules/acme"])
def test_rules_in_a_submodule_are_read_at_the_pinned_commit_or_fail(repo, path):
    add_submodule(repo, path, "env.casp", NO_ENV)
    repo.write("src/.env", "KEY=1\n")
    repo.settle()
    (repo.root / path / "env.casp").unlink()
    repo.below(path).commit("Drop the rule")
    assert repo.raised("--rev", "HEAD") == ["fail TEAM-ENV-001"]
    clone = repo.clone()
    assert clone.raised() == clone.raised("--rev", "HEAD") == ["fail IO-001"]
    assert "git submodule update" in clone.casp("check", code=1).out


def test_evidence_in_a_submodule(repo):
    add_submodule(repo, "vendor", "test_it.py", "def test_it(): ...\n")
    repo.prompt(
        "pay", next_after="cart", items="[{id: a, title: A, done: {evidence: 'test:vendor/test_it.py::test_it'}}]"
    )
    repo.settle()
    assert repo.raised() == repo.raised("--rev", "HEAD") == []
    assert repo.clone().raised() == ["fail IO-001"]


def test_a_prompt_that_is_left_out_is_read_and_never_written(repo):
    repo.git("sparse-checkout", "set", "casp")
    assert repo.raised() == [] and "# pay" in repo.casp("next").out
    repo.casp("recover", "--apply")
    assert "git sparse-checkout add docs/plan/sessions" in repo.casp("work", "next", code=1).err
    assert not (repo.root / prompt_at("pay")).exists()


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("rules/env.casp", NO_ENV),
        ("casp/rules/env.casp", NO_ENV),
        ("casp/config.yaml", "rule_timeout: 5\n"),
        ("casp/plans/cards.md", "---\ngoal: Cards\n---\n"),
        ("casp/facts.json", '{"facts": []}'),
    ],
)
def test_what_the_gate_reads_is_not_ignored(repo, path, text):
    repo.write(".gitignore", path)
    repo.write(path, text)
    repo.settle()
    assert repo.raised() == ["fail WORKTREE-002"]


@pytest.mark.parametrize("content", ["a\r\nb\r\n", "a\r\nb\n"])
def test_a_fact_verified_with_other_line_ends_holds_in_the_commit(repo, content):
    repo.git("config", "core.autocrlf", "true")
    repo.write("price.txt", content)
    record(repo, "price.txt", "0")
    repo.casp("fact", "verify", "f", "--yes")
    repo.settle()
    assert repo.raised() == repo.raised("--rev", "HEAD") == repo.clone().raised() == []


def test_a_partial_clone_is_named_as_the_cause(repo):
    repo.write("rules/r.casp", 'rule T-X-001 "x" { fail "x" if any("key" in c.added_lines for c in git.changes) }')
    repo.write("src/shop.py", "changed\n")
    repo.settle()
    clone = repo.clone("--filter=blob:none")
    assert clone.raised("--base", "HEAD~2") == ["fail IO-002"]
    assert "partial clone" in clone.casp("check", "--base", "HEAD~2", code=1).out


def test_a_repository_without_git_cannot_be_verified(repo):
    repo.set_state(last_commit="pending")
    assert "not installed" in repo.run(*CASP, "check", code=1, PATH="/nowhere").out


def test_a_rule_that_is_off_cannot_be_asked_for(repo):
    repo.write("casp/config.yaml", "severity: {CASP-GIT-001: off}\n")
    assert "turns off" in repo.casp("check", "--only", "GIT-001", code=2).err
    repo.casp("check", "--only", "*-001")


def test_an_empty_folder_of_rules_fails_here_as_in_a_clone(repo):
    (repo.root / "team").mkdir()
    repo.write("casp/config.yaml", "rule_paths: [team]")
    repo.settle()
    assert repo.raised() == repo.clone().raised() == ["fail RULE-003"]
    repo.write("team/.gitkeep", "")
    assert repo.raised() == []
