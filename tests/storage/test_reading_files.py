"""Files as people save them, files that cannot be read, and the stated limits."""

import os
import shutil

import pytest
from findings import ids, raised, the
from support import FIRST_LOG, prompt_at
from unprivileged import Unprivileged

CART, PAY, REFUND = map(prompt_at, ("cart", "pay", "refund"))
LOG, STATE, MIB = f"session-logs/{FIRST_LOG}.md", "casp/state.json", 1 << 20
FORMS = {
    "bom": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "trailing spaces": lambda text: text.replace("\n", " \t\n"),
    "no last newline": lambda text: text.partition("\n\n")[0].rstrip(),
    "case": lambda text: text.replace("status: shipped", "Status: SHIPPED").replace(": queued", ": Queued"),
    "quotes": lambda text: text.replace("status: queued", '"status": "queued"  # for now'),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_file_means_the_same_however_it_was_saved(repo, form):
    before = repo.json("check", "--no-git")
    for path in (STATE, CART, PAY, REFUND, LOG):
        repo.write(path, FORMS[form](repo.read(path)))
    assert repo.json("check", "--no-git") == before


def test_a_path_means_the_same_however_it_is_spelled(repo):
    before = repo.json("check", "--no-git")
    repo.set_state(
        next_prompt=" .\\" + PAY.replace("/", "\\"), sessions_dir="./docs//plan/sessions/", logs_dir="session-logs\\"
    )
    repo.prompt("cart", "shipped", session_log=LOG.replace("/", "\\"))
    assert repo.json("check", "--no-git") == before


@pytest.mark.parametrize("phase", ["1.10", "no", "0123456", "1e3", "2026-02-30", "façade 支付"])
def test_a_phase_id_stays_as_typed(repo, phase):
    repo.write(f"session-logs/26-03-02-001-{phase}.md", f"---\nphase: [{phase}]\n---\n")
    repo.set_state(phases_shipped=["cart", phase], last_session_id=f"26-03-02-001-{phase}")
    repo.commit()
    assert ids(repo) == []


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("path", [STATE, PAY, LOG])
def test_another_encoding_is_named(repo, path, encoding):
    repo.write(path, repo.read(path).replace("cart", "carté" if encoding == "cp1252" else "cart").encode(encoding))
    finding = the(repo, "--no-git")
    assert finding["id"] == f"io.{path}"
    assert "UTF-8" in finding["detail"]


OBSTACLES = {
    "folder": os.mkdir,
    "pipe": os.mkfifo,
    "loop": lambda path: path.symlink_to(path.name),
}


@pytest.mark.parametrize("obstacle", OBSTACLES)
@pytest.mark.parametrize("path", [STATE, PAY, REFUND, "casp/facts.json", "casp/config.yaml"])
def test_what_is_no_file_is_one_finding_and_never_a_hang(repo, path, obstacle):
    (repo.root / path).unlink(missing_ok=True)
    OBSTACLES[obstacle](repo.root / path)
    finding = the(repo, "--no-git")
    assert (finding["id"], finding["severity"]) == (f"io.{path}", "fail")
    assert obstacle in finding["detail"]


@pytest.mark.parametrize("obstacle", OBSTACLES)
def test_a_log_that_is_no_file_is_reported_once_and_vouches_for_nothing(repo, obstacle):
    (repo.root / LOG).unlink()
    OBSTACLES[obstacle](repo.root / LOG)
    assert ids(repo, "--no-git") == [f"fail io.{LOG}"]
    assert "session log" not in repo.casp("check", "--no-git", code=1).out


def test_a_folder_that_is_a_loop_of_links_is_one_finding(repo):
    shutil.rmtree(repo.root / "session-logs")
    (repo.root / "session-logs").symlink_to("session-logs")
    assert ids(repo, "--no-git") == ["fail io.session-logs"]


@pytest.mark.parametrize(
    ("path", "finding"),
    [
        (PAY, "fail next_prompt.exists"),
        (REFUND, f"fail io.{REFUND}"),
        (STATE, f"fail io.{STATE}"),
        ("session-logs", "fail state.type.logs_dir"),
    ],
)
def test_no_link_leads_out_of_the_project(repo, tmp_path, path, finding):
    repo.set_state(logs_dir="session-logs")
    (repo.root / path).symlink_to((repo.root / path).rename(tmp_path / "outside"))
    assert ids(repo, "--no-git") == [finding]


def test_a_default_folder_that_leads_outside_is_not_read(repo, tmp_path):
    (repo.root / "docs").symlink_to((repo.root / "docs").rename(tmp_path / "outside"))
    repo.set_state(next_prompt=None, phases_queued=[], phases_shipped=[])
    assert ids(repo, "--no-git") == ["fail state.type.sessions_dir"]


@pytest.mark.parametrize(("path", "finding"), [(PAY, "fail next_prompt.exists"), (REFUND, f"fail io.{REFUND}")])
def test_a_link_to_nothing_is_one_finding(repo, path, finding):
    (repo.root / path).unlink()
    (repo.root / path).symlink_to("gone.md")
    assert ids(repo, "--no-git") == [finding]


def block(yaml):
    return f"---\nstatus: queued\n{yaml}\n---\n"


LIMITS = {
    "8 MiB": lambda over: block("").ljust(8 * MIB + over),
    "1 MiB": lambda over: block("a: " + "x" * (MIB - 19 + over)),
    "nesting limit of 64": lambda over: block("a: " + "[" * (63 + over) + "]" * (63 + over)),
    "1,000 alias expansions": lambda over: block("a: &a x\nb: [" + "*a," * (1000 + over) + "]"),
    "aliases expanded": lambda over: block(f"a: &a {'x' * 100_000}\nb: [" + "*a," * (82 + over) + "]"),
}


@pytest.mark.parametrize("limit", LIMITS)
def test_a_limit_may_be_reached_and_is_named_when_passed(repo, limit):
    repo.write(REFUND, LIMITS[limit](0))
    assert ids(repo, "--no-git") == []
    repo.write(REFUND, LIMITS[limit](1))
    finding = the(repo, "--no-git")
    assert finding["id"] == f"io.{REFUND}"
    assert limit in finding["detail"]


def test_nesting_far_past_the_limit_is_named_as_such(repo):
    repo.write(REFUND, block("a: " + "[" * 100_000))
    assert "nesting limit of 64" in the(repo, "--no-git")["detail"]


def test_a_flood_of_malformed_entries_is_reported_a_few_at_a_time(repo):
    repo.write(REFUND, block("items:" + "\n- x" * 500))
    repo.write("casp/facts.json", f'{{"facts": {[1] * 500}}}')
    assert repo.raised("--no-git") == ["fail FACT-001"] * 20 + ["fail PLAN-001"] * 20


def test_aliases_of_aliases_count_in_full(repo):
    levels = [f"l{n}: &l{n} [{f'*l{n - 1},' * 9}]" for n in range(1, 10)]
    repo.write(REFUND, block("\n".join(["l0: &l0 x", *levels])))
    assert "alias expansions" in the(repo, "--no-git")["detail"]


@pytest.mark.parametrize(("depth", "findings"), [(63, []), (64, [f"fail io.{STATE}"]), (100_000, [f"fail io.{STATE}"])])
def test_json_has_the_same_nesting_limit(repo, depth, findings):
    repo.replace(STATE, "{", '{"notes": ' + "[" * depth + "]" * depth + ",")
    assert ids(repo, "--no-git") == findings


def test_a_rule_file_has_its_own_limit(repo):
    repo.write("casp/rules/big.casp", "#" * (MIB + 1))
    assert "1 MiB" in the(repo, "--no-git")["detail"]


def test_broken_files_hide_no_other_finding(repo):
    repo.write(prompt_at("binary"), b"\xff")
    os.mkfifo(repo.root / "session-logs/pipe.md")
    repo.write(prompt_at("broken"), block("a: ["))
    repo.write("casp/facts.json", "{")
    repo.prompt("tax", "shipped")
    repo.prompt("vat", next_after="ghost")
    repo.set_state(last_commit="cafe1234", migrations_applied=7)
    assert repo.raised() == [
        *(f"fail {code}" for code in ("FACT-001", "GIT-001", "IO-001", "IO-001")),
        *(f"fail {code}" for code in ("PROMPT-004", "PROMPT-005", "PROMPT-007", "STATE-004")),
        "warn WORKTREE-001",
    ]


@pytest.mark.parametrize("path", [STATE, PAY, LOG, "casp", "docs", "docs/plan/sessions", "session-logs"])
def test_a_forbidden_path_is_one_finding_and_hides_no_other(repo, path):
    repo.set_state(sessions_dir="docs/plan/sessions", phases_shipped=["cart", "cart"])
    repo.commit()
    (repo.root / path).chmod(0)
    try:
        found = raised(Unprivileged(repo.root))
    finally:
        (repo.root / path).chmod(0o700)
    failures = {finding["id"]: finding["detail"] for finding in found if finding["severity"] == "fail"}
    assert failures.pop(f"io.{path}") == f"{path}: permission denied"
    assert list(failures) == ([] if path.startswith("casp") else ["phases_shipped.unique"])
