"""The pointer, the head, the prompts' frontmatter and the session logs."""

import shutil

import pytest
from findings import ids, the
from support import FIRST_LOG, prompt_at

CART, PAY, REFUND = map(prompt_at, ("cart", "pay", "refund"))
LOG = f"session-logs/{FIRST_LOG}.md"
CONFLICT = "<<<<<<< HEAD\nours\n=======\ntheirs\n>>>>>>> other\n"


@pytest.mark.parametrize(
    ("pointer", "label"),
    [
        (True, "not a path"),
        ("N/A", "placeholder"),
        ("./Todo.MD", "placeholder"),
        ("docs/plan/sessions/phase-none.md", "missing"),
        (f"{PAY}/x.md", "missing"),
        ("a\0b", "missing"),
        ("\ud800", "missing"),
        pytest.param("x" * 5000, "missing", id="too long a name"),
        (f"../repo/{PAY}", "outside"),
        (".git/HEAD", "outside"),
    ],
    ids=ascii,
)
def test_a_pointer_to_no_prompt_is_one_finding(repo, pointer, label):
    repo.set_state(next_prompt=pointer)
    repo.commit()
    finding = the(repo)
    assert (finding["id"], finding["severity"]) == ("next_prompt.exists", "fail")
    assert label in finding["label"]


@pytest.mark.parametrize("folder", [".", "docs"])
def test_a_pointer_to_a_folder_is_one_finding(repo, folder):
    repo.set_state(next_prompt=folder)
    assert ids(repo, "--no-git") == [f"fail io.{folder}"]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("# Pay\n", 1),
        ("Title\n---\nstatus: queued\n---\n", 1),
        ("---\nstatus: queued\n", 1),
        ("---\nstatus: shipped\nStatus: queued\n---\n", 2),
        (f"---\n{CONFLICT}---\n", 2),
        (f"---\nstatus: queued\n---\n{CONFLICT}", 4),
        (f"---\nstatus: queued\n---\n```\nnever closed\n{CONFLICT}", 6),
        (f"---\nstatus: queued\n---\n```inline``` code\n{CONFLICT}```\n```\n", 5),
        (f"---\nstatus: queued\n---\n````\n```\n````\n{CONFLICT}", 7),
    ],
)
def test_an_unusable_head_is_one_finding_with_its_line(repo, text, line):
    repo.write(PAY, text)
    finding = the(repo, "--no-git")
    assert (finding["id"], finding["severity"], finding["line"]) == ("next_prompt.frontmatter", "fail", line)


def test_a_head_may_show_a_conflict_as_an_example(repo):
    repo.prompt("pay", body=f"Resolve this:\n\n```diff\n{CONFLICT}```\n")
    assert ids(repo, "--no-git") == []


def test_a_shipped_head_is_one_finding_with_what_was_expected(repo):
    repo.prompt("pay", "shipped", session_log=LOG)
    finding = the(repo, "--no-git")
    assert (finding["id"], finding["expected"], finding["actual"]) == ("next_prompt.status", "queued", "shipped")


@pytest.mark.parametrize("status", ["archived", "draft", "", "[queued]"])
def test_a_head_that_is_neither_open_nor_shipped_fails_once(repo, status):
    repo.prompt("pay", status)
    assert ids(repo, "--no-git") == ["fail next_prompt.status"]


def test_a_prompt_without_frontmatter_warns(repo):
    repo.write(REFUND, "# Refund\n")
    assert ids(repo, "--no-git") == [f"warn prompt.{REFUND}.frontmatter"]


@pytest.mark.parametrize("path", [CART, REFUND, LOG])
def test_frontmatter_that_does_not_parse_is_one_finding(repo, path):
    repo.write(path, "---\nstatus: queued\ntitle: Pay: by card\n---\n")
    finding = the(repo, "--no-git")
    assert (finding["id"], finding["severity"], finding["line"]) == (f"prompt.{path}.frontmatter", "fail", 3)
    assert "quote" in finding["detail"]


@pytest.mark.parametrize(
    ("value", "suffix"),
    [
        ("~", "session_log"),
        ("Pending", "session_log"),
        ("[]", "session_log"),
        ("' , '", "session_log"),
        (FIRST_LOG, "session_log_exists"),
        ("session-logs", "session_log_exists"),
        (f"[{LOG}, session-logs/gone.md]", "session_log_exists"),
        (f"../repo/{LOG}", "session_log_exists"),
        (f"{{path: {LOG}}}", "session_log_exists"),
    ],
)
def test_a_shipped_prompt_names_logs_that_are_files(repo, value, suffix):
    repo.prompt("cart", "shipped", session_log=value)
    assert ids(repo, "--no-git") == [f"fail prompt.{CART}.{suffix}"]


def test_one_warning_names_every_unknown_status(repo):
    repo.prompt("cart", "done")
    repo.prompt("refund", "someday")
    finding = the(repo, "--no-git")
    assert (finding["id"], finding["detail"]) == ("prompts.status_values", f"{CART} (done), {REFUND} (someday)")


@pytest.mark.parametrize(
    ("session", "finding"),
    [
        ("pending", "warn last_session.log_exists"),
        ("", "fail last_session.id_empty"),
        ("26-03-02-001-pay", "fail last_session.log_exists"),
        ("../docs/plan/sessions/PHASE-PAY", "fail last_session.log_exists"),
    ],
)
def test_the_last_session_is_a_log(repo, session, finding):
    repo.set_state(last_session_id=session)
    assert ids(repo, "--no-git") == [finding]


def test_a_missing_logs_folder_is_reported_once(repo):
    shutil.rmtree(repo.root / "session-logs")
    assert ids(repo, "--no-git") == ["fail last_session.logs_dir"]
    repo.set_state(last_session_id="pending")
    assert ids(repo, "--no-git") == ["fail shipped_history.logs_dir", "warn last_session.log_exists"]


def test_shipped_history_needs_its_prompts_folder(repo):
    shutil.rmtree(repo.root / "docs")
    repo.set_state(next_prompt=None, phases_queued=[])
    assert ids(repo, "--no-git") == ["fail shipped_history.sessions_dir"]


def test_one_failure_names_every_undeclared_phase(repo):
    repo.set_state(phases_shipped=["before-logs", "cart", "tax", "ship"])
    finding = the(repo, "--no-git")
    assert (finding["id"], finding["detail"]) == ("shipped_log.declared", "tax, ship")
    assert (finding["expected"], finding["actual"]) == ("cart, tax, ship", "cart")


def test_a_log_may_declare_a_phase_by_any_of_its_names(repo):
    repo.log(FIRST_LOG, "PHASE-CART")
    assert "1 declared, 0 earlier" in repo.casp("check", "--no-git").out
