"""docs/examples: by their own tests, and against real history."""

import re

import pytest
from support import CHECKOUT, Repo

EXAMPLES = CHECKOUT / "docs/examples"


@pytest.fixture
def adopt(repo):
    """Commits one example on main, starts a branch, and returns a function that lists what the example raises."""

    def adopt(name):
        (path,) = EXAMPLES.glob(f"*-{name}.casp")
        repo.write(f"casp/rules/{path.name}", path.read_text("utf-8"))
        repo.commit()
        repo.git("switch", "-qc", "work")

        def verdicts(*options):
            findings = repo.json("check", "--only", "TEAM-*", *options, code=None)["findings"]
            return [finding["label"] for finding in findings if finding["severity"] != "pass"]

        return verdicts

    return adopt


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.casp")), ids=lambda path: path.stem)
def test_each_example_is_listed_clean_and_covered_by_its_own_tests(path, tmp_path):
    anywhere = Repo(tmp_path)
    assert f"({path.name})" in (EXAMPLES / "README.md").read_text("utf-8")
    assert "0 errors, 0 warnings" in anywhere.casp("rules", "lint", path).out
    assert " 0 failed" in anywhere.casp("rules", "test", path, "--coverage").out


def test_a_fresh_draft_holds_placeholders_until_it_is_written(repo, adopt):
    repo.casp("upgrade")
    repo.casp("new", "prompt", "--slug", "tax")
    repo.set_state(next_prompt=(path := "docs/plan/sessions/TAX.md"))
    verdicts = adopt("placeholders")
    assert verdicts() == ["the next prompt still holds placeholders"]
    repo.write(path, re.sub(r"(?m)^(- )?<.*>$", "Written.", repo.read(path)))
    assert verdicts() == []


def test_code_needs_a_test_anywhere_on_the_branch(repo, adopt):
    verdicts = adopt("tests-with-code")
    repo.write("src/pay.py", "pass\n")
    repo.commit()
    assert verdicts() == ["src/ changed, and no test did"]
    repo.write("tests/test_pay.py", "pass\n")
    repo.commit()
    assert verdicts() == []


@pytest.mark.parametrize(
    ("trailer", "labels"),
    [
        ("", ["a ledger commit has no reviewer"]),
        ("Reviewed-by: dev <dev@example.invalid>", ["a ledger commit is reviewed only by its author"]),
        ("reviewed-BY: other <other@example.invalid>", []),
    ],
)
def test_a_ledger_commit_needs_another_s_review(repo, adopt, trailer, labels):
    verdicts = adopt("reviewed-ledger")
    repo.write("src/ledger/post.py", "pass\n")
    repo.commit(f"Post entries\n\n{trailer}")
    assert verdicts() == labels


def test_a_migration_may_be_edited_until_it_is_merged(repo, adopt):
    repo.set_state(migrations_dir="db")
    repo.write("db/001.sql", "CREATE TABLE a;\n")
    verdicts = adopt("frozen-migrations")
    for text in ("CREATE TABLE b;\n", "CREATE TABLE c;\n"):
        repo.write("db/002.sql", text)
        repo.commit()
    assert verdicts() == []
    repo.git("mv", "db/001.sql", "db/000.sql")
    repo.commit()
    assert verdicts() == ["an applied migration was renamed"]


def test_the_diff_is_held_to_the_head_s_globs(repo, adopt):
    repo.prompt("pay", next_after="cart", allowed_paths="src/pay/**")
    verdicts = adopt("allowed-paths")
    repo.write("src/pay/charge.py", "pass\n")
    repo.settle()
    assert verdicts() == []
    repo.git("mv", "src/shop.py", "src/pay/shop.py")
    repo.commit()
    assert verdicts() == ["a change lies outside allowed_paths"]


def test_a_key_is_found_in_history_and_never_quoted(repo, adopt):
    verdicts = adopt("live-keys")
    assert verdicts("--base", "HEAD~1") == []
    for text in ("KEY = 'sk_live_" + "0" * 24 + "'\n", "KEY = None\n"):
        repo.write("src/settings.py", text)
        repo.commit()
    assert verdicts() == ["a live payment key was committed"]
    assert "sk_live" not in repo.casp("check", code=1).out


def test_only_commits_of_work_cite_the_ticket(repo, adopt):
    repo.prompt("pay", next_after="cart", ticket="PAY-12")
    verdicts = adopt("tickets")
    for message in ("Charge once\n\nRefs: PAY-12", "Tidy up"):
        repo.write("src/pay.py", message)
        repo.set_state(last_commit=repo.commit(message))
        repo.commit("Record the work")
    assert verdicts() == ["a commit does not cite PAY-12"]


def test_a_freeze_holds_for_what_is_about_to_be_pushed_to_main(repo, adopt):
    repo.write("casp/freeze.yaml", "from: 2026-12-20\nuntil: 2027-01-03\n")
    verdicts = adopt("freeze")
    repo.git("switch", "-q", "main")
    repo.add_remote()
    repo.git("push", "-qu", "origin", "main")
    for message in ("Add gift cards", "Hotfix: round totals"):
        repo.write("src/shop.py", message)
        repo.commit(message)
    assert verdicts("--today", "2026-12-24") == ["main is frozen until 2027-01-03"]
    assert verdicts("--today", "2027-01-04") == []
