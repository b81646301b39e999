"""`casp next`: the head's bytes, or nothing."""

import pytest
from support import FIRST_LOG, prompt_at

PAY = prompt_at("pay")


def test_the_prompt_is_handed_over_byte_for_byte_and_nothing_is_written(repo):
    text = "\ufeff---\r\nstatus: In-Progress\r\n---\r\n[bold]Café\x1b[0m"
    repo.write(PAY, text)
    before = repo.files()
    ran = repo.below("src").casp("next")
    assert ran.out == text
    assert ran.err.splitlines() == [f"next prompt · {PAY} · status in-progress", "─" * 70]
    assert repo.files() == before


def test_json_holds_the_path_the_status_and_the_text(repo):
    assert repo.json("next").items() >= {"path": PAY, "status": "queued", "prompt": repo.read(PAY)}.items()


def test_drift_holds_the_prompt_back_unless_the_gate_is_skipped(repo):
    repo.set_state(last_commit="cafe1234")
    refusal = repo.casp("next", code=1)
    assert refusal.out == ""
    assert "CASP-GIT-001" in refusal.err
    assert repo.casp("next", "--no-check").out == repo.casp("next", "--no-git").out == repo.read(PAY)


@pytest.mark.parametrize("flags", [(), ("--no-check",), ("--json",)], ids=str)
def test_a_shipped_head_is_never_handed_over(repo, flags):
    repo.prompt("pay", "shipped", session_log=f"session-logs/{FIRST_LOG}.md")
    refusal = repo.casp("next", *flags, code=1)
    assert refusal.out == ""
    assert f"next_prompt is already SHIPPED: {PAY}" in refusal.err


@pytest.mark.parametrize("pointer", [None, "gone.md", "../secret.md", "docs", 7])
def test_with_no_head_there_is_a_reason_and_no_output(repo, pointer):
    (repo.root.parent / "secret.md").write_text("Not the project's.")
    repo.set_state(next_prompt=pointer, phases_queued=[])
    refusal = repo.casp("next", "--no-check", code=1)
    assert refusal.out == ""
    assert "next_prompt" in refusal.err or "docs cannot be read" in refusal.err
