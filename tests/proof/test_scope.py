"""Which commits are held to a phase's scope."""

import pytest
from plan_kit import plan, refused
from proof_kit import build, proofs, publish
from support import prompt_at

BOT = {"GIT_AUTHOR_NAME": "bot", "GIT_AUTHOR_EMAIL": "bot@example.invalid"}


def strays(repo, *options):
    findings = repo.json("check", "--only", "PROOF-*", *options, code=None)["findings"]
    return sorted(finding["path"] or finding["detail"] for finding in findings if finding["severity"] != "pass")


def by_bot(repo, path):
    repo.write(path, "bumped\n")
    repo.git("add", path)
    repo.git("commit", "-qm", "Bump", **BOT)


@pytest.fixture
def scoped(planned):
    planned.write("db/1.sql", "select 1;\n")
    plan(planned, "edit pay --only src --only 'db/**' --never 'db/*.sql'")
    publish(planned)
    return planned


@pytest.fixture
def begun(scoped):
    scoped.git("switch", "-qc", "topic")
    scoped.casp("work", "next")
    build(scoped)
    return scoped


def test_additions_deletions_and_both_ends_of_a_rename_count(begun):
    begun.write("db/notes.txt", "Fine\n")
    begun.git("mv", "db/1.sql", "src/1.sql")
    begun.git("mv", "src/shop.py", "shop.py")
    assert strays(begun) == ["db/1.sql", "shop.py"]
    begun.commit()
    assert strays(begun) == strays(begun, "--rev", "topic") == ["db/1.sql", "shop.py"]
    assert "outside the scope" in refused(begun, "done pay/charge --evidence commit:HEAD")
    begun.git("revert", "--no-edit", "HEAD")
    assert strays(begun) == []


def test_untracked_litter_is_held_only_to_never(begun):
    begun.write("junit.xml", "<testsuites/>")
    begun.write("db/2.sql", "select 2;\n")
    assert strays(begun) == ["db/2.sql"]


@pytest.mark.parametrize("edit", ["--only '**' --never ''", "--only '' --never ''"])
def test_a_change_cannot_widen_its_own_scope(begun, edit):
    plan(begun, f"edit pay {edit}")
    build(begun, "db/2.sql")
    assert strays(begun) == ["db/2.sql"]


def test_a_plans_scope_holds_its_phases(planned):
    plan(planned, "new Cards --slug cards --never 'db/**'")
    planned.replace(prompt_at("pay"), "status:", "plan: cards\nstatus:")
    publish(planned)
    planned.casp("work", "next")
    planned.replace(prompt_at("pay"), "plan: cards\n", "")
    build(planned, "db/2.sql")
    assert strays(planned) == ["db/2.sql"]


def test_others_are_not_held_to_it_before_or_after_a_squash(begun):
    by_bot(begun, "poetry.lock")
    plan(begun, "done pay/charge --evidence commit:HEAD~1")
    begun.commit()
    assert strays(begun) == []
    begun.git("switch", "-q", "main")
    begun.git("merge", "-q", "--squash", "topic")
    begun.commit("Pay (#1)")
    assert strays(begun) == []


def test_a_phase_in_progress_on_main_holds_only_its_own_worker_and_branch(scoped):
    scoped.casp("work", "next")
    publish(scoped)
    by_bot(scoped, "poetry.lock")
    assert strays(scoped) == []
    scoped.git("switch", "-qc", "hotfix")
    build(scoped, "db/2.sql")
    assert strays(scoped) == []
    scoped.git("switch", "-q", "main")
    build(scoped, "db/3.sql")
    assert strays(scoped) == ["db/3.sql"]


def test_work_without_the_chain_is_held_once_it_is_recorded(scoped):
    build(scoped, "db/2.sql")
    assert strays(scoped) == []
    assert "outside the scope" in refused(scoped, "done pay/charge --evidence file:db/2.sql")


def test_a_review_fix_is_held_and_the_next_phase_is_not(begun):
    plan(begun, "done pay/charge --evidence commit:HEAD")
    begun.casp("close", "--ship", "-m", "Charged")
    begun.commit()
    build(begun, "db/2.sql")
    assert strays(begun) == ["db/2.sql"]
    begun.git("reset", "-q", "--hard", "HEAD~1")
    begun.casp("work", "next")
    build(begun, "db/2.sql")
    assert strays(begun) == []


def test_a_misspelt_scope_fails_and_a_teams_own_key_does_not(repo):
    repo.prompt("pay", next_after="cart", scope="backend")
    assert proofs(repo) == repo.raised("--only", "PLAN-*") == []
    repo.prompt("pay", next_after="cart", scope="{nevr: [db]}")
    assert repo.raised("--only", "PLAN-*") == ["fail PLAN-001"]
