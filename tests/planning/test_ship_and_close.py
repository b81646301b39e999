import os
import pty
import subprocess

import pytest
from support import CASP, FIRST_LOG, prompt_at

LOG = "26-03-02-001-pay"


def refused(repo, *words):
    before = repo.files()
    said = repo.casp(*words, code=1).err
    assert repo.files() == before
    return said


def meta(repo, phase):
    return repo.json("query", f'frontmatter.of("{prompt_at(phase)}").meta')


@pytest.mark.parametrize("name", ["pay", "PHASE-PAY", "phase-pay", "P.a.y"])
def test_ship_takes_any_name_and_writes_the_id(repo, name):
    repo.log(LOG, "pay")
    repo.casp("ship", name)
    assert (repo.state["phases_shipped"], repo.state["phases_queued"]) == (["cart", "pay"], ["refund"])
    assert repo.state["next_prompt"] == prompt_at("pay")
    assert meta(repo, "pay") == {
        "status": "shipped",
        "next_after": "cart",
        "session_id": LOG,
        "session_log": f"session-logs/{LOG}.md",
    }


def test_shipping_again_changes_nothing_and_a_second_log_is_added(repo):
    repo.log(LOG, "pay")
    repo.casp("ship", "pay")
    once = repo.files()
    repo.casp("ship", "pay")
    assert repo.files() == once
    for number in (2, 3):
        repo.log(f"26-03-02-00{number}-pay", "pay")
        repo.casp("ship", "pay")
    assert meta(repo, "pay")["session_log"] == [f"session-logs/26-03-02-00{number}-pay.md" for number in (1, 2, 3)]


def test_a_listed_id_finds_its_prompt_by_letters_and_digits(repo):
    repo.prompt("04-close-loop")
    repo.set_state(phases_queued=["pay", "refund", "0.4-close-loop"])
    repo.log(LOG, "0.4-close-loop")
    repo.casp("ship", "0.4-close-loop")
    assert repo.state["phases_shipped"] == ["cart", "0.4-close-loop"]
    assert meta(repo, "04-close-loop")["status"] == "shipped"


def test_digits_alone_and_ambiguous_names_match_nothing(repo):
    for name in ("11", "a-b1", "ab-1"):
        repo.prompt(name)
    repo.log(LOG, "null")
    assert "no phase '1.1'" in refused(repo, "ship", "1.1")
    assert "ambiguous" in refused(repo, "ship", "a.b.1")


def test_prompt_names_the_file_when_the_id_does_not(repo):
    repo.set_state(phases_queued=["checkout", "refund"], next_phase="checkout")
    repo.log(LOG, "checkout")
    repo.casp("ship", "checkout", "--prompt", prompt_at("pay"))
    repo.casp("close")
    assert (repo.state["phases_shipped"], repo.state["next_phase"]) == (["cart", "checkout"], "refund")


def test_the_newest_log_serves_when_it_declares_nothing(repo):
    repo.write("session-logs/26-03-02-001-notes.md", "Notes.\n")
    repo.casp("close", "--ship")
    repo.commit()
    assert repo.raised() == [] and meta(repo, "pay")["session_id"] == "26-03-02-001-notes"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("ship pya", "did you mean 'pay'"),
        ("ship pay", "belongs to cart"),
        ("ship pay --log nothing", "no log 'nothing'"),
        ("ship pay --log ../../etc/passwd", "no log"),
        ("ship pay --prompt ../outside.md", "no prompt at"),
        (f"ship x --prompt src/shop.py --log {FIRST_LOG}", "not a prompt"),
        (f"ship x --prompt casp/state.json --log {FIRST_LOG}", "not a prompt"),
        (f"ship x --prompt session-logs/{FIRST_LOG}.md --log {FIRST_LOG}", "both the prompt and its log"),
        ("close --ship", "belongs to cart"),
        ("close --commit deadbeef", "unknown revision"),
        ("close --commit=--all", "looks like an option"),
        ("close --log nothing", "no log 'nothing'"),
    ],
)
def test_a_refusal_names_its_cause_and_changes_nothing(repo, words, cause):
    assert cause in refused(repo, *words.split())


@pytest.mark.parametrize(
    ("path", "content", "cause"),
    [
        (prompt_at("pay"), "---\nstatus: queued\n---\ncafé".encode("latin-1"), "not UTF-8"),
        (prompt_at("pay"), "---\nstatus: queued\ntitle: a: b\n---\n", "PHASE-PAY.md:3"),
        ("casp/state.json", '{"phases_shipped": [}', "casp/state.json:1"),
    ],
)
def test_a_broken_file_is_named_and_left_alone(repo, path, content, cause):
    repo.log(LOG, "pay")
    repo.write(path, content)
    assert cause in refused(repo, "ship", "pay")


def test_an_ill_typed_list_is_named_and_left_alone(repo):
    repo.log(LOG, "pay")
    repo.set_state(phases_shipped="cart")
    assert "phases_shipped must be a list" in refused(repo, "ship", "pay")


def test_close_with_ship_is_the_whole_ceremony(repo):
    repo.write("src/pay.py", "")
    work = repo.commit()
    repo.casp("new", "log", "--slug", "pay", CASP_TODAY="2026-03-02")
    assert "No drift" in repo.casp("close", "--ship", CASP_TODAY="2026-03-02").out
    repo.commit()
    assert repo.raised() == []
    assert repo.state == {
        "updated_at": "2026-03-02",
        "last_session_id": LOG,
        "last_commit": work,
        "current_phase": "pay",
        "next_phase": "refund",
        "next_prompt": prompt_at("refund"),
        "phases_shipped": ["cart", "pay"],
        "phases_queued": ["refund"],
    }


def test_the_successor_is_found_through_finished_prompts_then_in_the_list(repo):
    repo.prompt("refund", "archived", next_after="pay")
    repo.prompt("export", next_after="refund")
    repo.set_state(phases_queued=["pay", "Dark mode: v2", "export"])
    heads = []
    for number in (1, 2, 3):
        repo.log(f"26-03-02-00{number}-x", repo.state["next_phase"])
        said = repo.casp("close", "--ship").out
        heads.append(repo.state["next_prompt"])
    assert heads == [prompt_at("export"), prompt_at("dark-mode-v2"), None]
    assert "casp new prompt" in said


def test_the_newest_log_is_the_last_added_and_never_an_older_one(repo):
    def closed():
        repo.casp("close")
        return repo.state["last_session_id"]

    for name in ("26-03-09-001-z", "26-03-04-001-y"):
        repo.log(name, "null")
        repo.commit()
    assert closed() == "26-03-04-001-y"
    repo.log("26-02-01-001-restored", "null")
    repo.write(f"session-logs/{FIRST_LOG}.md", "---\nphase: cart\n---\nA typo, mended.\n")
    repo.write("session-logs/README.md", "About these.\n")
    assert closed() == "26-03-04-001-y"
    repo.log("26-03-05-001-uncommitted", "null")
    assert closed() == "26-03-05-001-uncommitted"


def test_close_exits_with_the_gates_code(repo):
    repo.prompt("stray", next_after="nowhere")
    assert "CASP-PROMPT-007" in repo.casp("close", code=1).out


def test_close_needs_a_commit(blank):
    blank.casp("init")
    assert "no commit" in refused(blank, "close")


@pytest.mark.parametrize(("reply", "code"), [(b"y\n", 0), (b"\n", 1)])
def test_close_asks_on_a_terminal(repo, reply, code):
    before = repo.state
    ours, theirs = pty.openpty()
    os.write(ours, reply)
    assert (
        subprocess.run([*CASP, "close"], cwd=repo.root, stdin=theirs, stdout=theirs, stderr=theirs).returncode == code
    )
    assert b"Close the session?" in os.read(ours, 1 << 16)
    assert (repo.state == before) == bool(code)


@pytest.mark.parametrize(
    "words",
    [
        ["pay", "--prompt", "plan/sessions/PHASE-PAY.md", "--log", f"../session-logs/{LOG}.md"],
        ["pay", "--log", f"session-logs\\{LOG}.md"],
        ["plan/sessions/PHASE-PAY.md"],
        ["PHASE-PAY.md"],
        ["", "--prompt", prompt_at("pay")],
        ["mistyped", "--prompt", prompt_at("pay")],
    ],
)
def test_paths_may_start_at_the_current_folder_and_the_listed_id_is_written(repo, words):
    repo.log(LOG, "pay")
    repo.below("docs").casp("ship", *words)
    assert repo.state["phases_shipped"] == ["cart", "pay"]


def test_a_log_that_is_cited_in_another_spelling_is_not_cited_again(repo):
    repo.replace(prompt_at("cart"), "session-logs/", ".\\session-logs\\")
    repo.write(f"session-logs/{FIRST_LOG}.md", "No frontmatter.\n")
    before = repo.files()
    repo.casp("ship", "cart")
    assert repo.files() == before
    assert "belongs to cart" in refused(repo, "ship", "pay")


def test_a_comma_in_a_logs_name_does_not_split_it(repo):
    repo.log("26-03-02-001-pay, again", "pay")
    assert "No drift" in repo.casp("close", "--ship").out


@pytest.mark.parametrize("command", ["close", "close --ship"])
def test_a_file_name_that_is_not_utf8_is_refused(repo, command):
    repo.log("26-03-02-001-caf\udce9", "pay")
    assert "not UTF-8" in refused(repo, *command.split())


def test_among_other_files_only_a_numbered_one_is_the_newest_log(repo):
    repo.set_state(logs_dir=".")
    repo.write(f"{LOG}.md", "What happened.\n")
    repo.write("CHANGELOG.md", "Changes.\n")
    repo.casp("close", code=None)
    assert repo.state["last_session_id"] == LOG
