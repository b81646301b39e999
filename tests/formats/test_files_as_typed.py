"""Files, dates and names as people really write them."""

import json
import sys
from datetime import date

import pytest
from support import FIRST_LOG, prompt_at

from casp_core.text import parse_date

CONFLICT = "<<<<<<< HEAD\nours\n=======\ntheirs\n>>>>>>> side\n"


@pytest.mark.parametrize("status", ["done", "Complete", "shipped ✅", "shipped (2026-01-02)", "shipped last week"])
def test_a_finished_head_is_neither_handed_over_nor_requeued_unasked(repo, status):
    repo.log("26-03-02-001-pay", "pay")
    repo.prompt("pay", status, next_after="cart", session_log="session-logs/26-03-02-001-pay.md")
    repo.casp("next", code=1)
    assert [c.split()[-1] for c in repo.json("recover", "--apply", code=1)["commands"]] == ["move-on", "redo"]
    repo.casp("recover", "--apply", "--choose", "move-on")
    assert repo.state["next_phase"] == "refund"


@pytest.mark.parametrize(
    "status", ["in progress", "In_Progress", "🚧 in-progress", "In progress (2 Jan 2027)", "~~queued~~ in progress"]
)
def test_in_progress_is_read_however_it_is_spaced(repo, status):
    repo.prompt("pay", status, next_after="cart")
    assert repo.json("work", "continue")["stage"] == "active"


@pytest.mark.parametrize("above", ["\n", " \r\n\r\n", "<!-- markdownlint-disable -->\n"])
def test_frontmatter_counts_below_blank_lines_and_comments(repo, above):
    repo.prompt("cart", "shipped", session_log=f"session-logs/{FIRST_LOG}.md", items="[{id: a, title: A}]")
    for phase in ("cart", "pay"):
        repo.write(prompt_at(phase), above + repo.read(prompt_at(phase)))
    (finding,) = [f for f in repo.json("check", code=1)["findings"] if f["severity"] == "fail"]
    assert (finding["rule"], finding["line"]) == ("CASP-PLAN-004", 4 + above.count("\n"))
    repo.casp("plan", "add-item", "pay", "Charge")
    assert repo.read(prompt_at("pay")).startswith(f"{above}---")


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("shipped (2 Jan 2027)", "shipped"),
        ("Shipped, June 3rd", "shipped"),
        ("shipped (maybe 2)", "shipped (maybe 2)"),
        ("~~queued~~", "~~queued~~"),
    ],
)
def test_a_date_decorates_a_status_and_a_stroke_cancels_it(repo, typed, read):
    repo.prompt("refund", typed)
    assert repo.json("query", "queue.find('refund').status") == read


@pytest.mark.parametrize("start", ["# A note\nstatus", '"status"', "# One\n\n# Two\n'status'"])
def test_frontmatter_below_a_blank_line_may_start_with_a_comment_or_a_quoted_key(repo, start):
    repo.write(prompt_at("old"), f"\n---\n{start}: shipped\n---\n")
    assert repo.json("query", "queue.find('old').status") == "shipped"


@pytest.mark.parametrize("text", ["We met.", "# Notes\n\nPresent: all of us"])
def test_a_rule_across_the_top_of_a_log_is_no_frontmatter(repo, text):
    repo.write("session-logs/26-02-01-001-old.md", f"\n---\n\n{text}\n")
    repo.commit()
    assert repo.raised() == []


@pytest.mark.parametrize("name", [prompt_at("pay"), f"./{prompt_at('pay')}", "PHASE-PAY.md", "sessions/PHASE-PAY.md"])
def test_next_after_may_be_a_path(repo, name):
    repo.prompt("pay", next_after=f"session-logs/{FIRST_LOG}.md")
    repo.prompt("refund", next_after=name)
    assert repo.json("status")["queue"] == [prompt_at("pay"), prompt_at("refund")]
    repo.prompt("refund", next_after="elsewhere/PHASE-PAY.md")
    assert repo.json("check", "--only", "PROMPT-007", code=1)["findings"][0]["actual"] == "elsewhere/PHASE-PAY.md"


@pytest.mark.parametrize("path", [prompt_at("refund"), f"session-logs/{FIRST_LOG}.md", "casp/plans/cards.md"])
def test_conflict_markers_fail_unless_they_are_quoted(repo, path):
    repo.write("casp/plans/cards.md", "---\ngoal: Cards\n---\n")
    repo.write(path, f"{repo.read(path)}\n```\n{CONFLICT}```\n")
    repo.commit()
    assert repo.raised() == []
    repo.write(path, repo.read(path) + CONFLICT)
    repo.commit()
    assert repo.raised() == ["fail PROMPT-004"]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "utf-16-le", "utf-32", "latin-1", "utf-8-sig"])
def test_added_lines_are_found_in_any_encoding(repo, encoding):
    repo.write("deploy.ps1", "# Café\r\n$key = 'sk_live'\r\n".encode(encoding))
    repo.commit()
    assert "$key = 'sk_live'" in repo.json("query", "git.changes[0].added_lines")


@pytest.mark.parametrize("note", ["HANDOVER", "next-steps"])
def test_a_standing_note_ships_nothing(repo, note):
    repo.write(f"session-logs/{note}.md", "# Tomorrow\n")
    repo.casp("close", "--ship", code=1)
    repo.casp("close")
    assert repo.state["last_session_id"] == FIRST_LOG


def test_log_1000_follows_log_999(repo):
    repo.log("26-03-02-999-pay", "pay")
    repo.log("26-03-02-1000-pay", "pay")
    repo.casp("close", "--ship")
    assert (
        repo.state["last_session_id"] == "26-03-02-1000-pay" == repo.json("query", "queue.find('pay').meta.session_id")
    )


def test_setup_leaves_quoted_markers_alone(repo):
    quoted = "# Ours\n\n```md\n<!-- casp:begin -->\nsample\n<!-- casp:end -->\n```\n"
    repo.write("AGENTS.md", quoted)
    repo.casp("setup", "agents")
    assert repo.read("AGENTS.md").startswith(quoted) and "casp work continue" in repo.read("AGENTS.md")
    repo.casp("setup", "agents", "--remove")
    assert repo.read("AGENTS.md") == quoted


def test_a_deferral_into_the_past_is_remarked_on(repo):
    assert "already come" in repo.casp("plan", "defer", "refund", "--note", "Later", "--until", "2 Jan 2020").out


@pytest.mark.parametrize(
    "text", ["2027/01/25", "2027.1.25", "25 Jan 2027", "January 25th, 2027", "25-jan-2027", "25/1/2027", "1/25/2027"]
)
def test_a_date_with_one_reading(text):
    assert parse_date(text) == date(2027, 1, 25)


@pytest.mark.parametrize(
    "text", ["1/2/2027", "01.02.2027", "27-01-02", "Jan 2027", "2 Ju 2027", "30 Feb 2027", "2027/01-02"]
)
def test_any_other_is_no_date(text):
    assert parse_date(text) is None


def test_a_fact_may_spell_its_date_and_quote_its_days(repo):
    fact = {"id": "f", "source": "external:bank", "method": "echo 1", "verified_at": "2 Jan 2027", "ttl_days": "30"}
    repo.write("casp/facts.json", json.dumps({"facts": [fact]}))
    repo.commit()
    assert repo.raised("--today", "2027/02/01") == [] and repo.raised("--today", "2027/02/02") == ["warn FACT-003"]


@pytest.mark.parametrize(("typed", "other"), [("1.1-export", "11-export"), ("v3.4", "v34"), ("1-12-x", "11-2-x")])
def test_a_loose_match_joins_no_numbers(repo, typed, other):
    repo.prompt(other, next_after="refund")
    assert "no phase" in repo.casp("plan", "remove", typed, code=1).err


def test_a_loose_match_takes_no_listed_phase_for_another(repo):
    repo.prompt("re-try", next_after="refund")
    repo.set_state(phases_queued=["pay", "refund", "re-try"], phases_backlog=["retry"])
    assert "has no prompt" in repo.casp("ship", "retry", "--log", FIRST_LOG, code=1).err


@pytest.mark.parametrize("slug", ["search", "phase-search", "SEARCH"])
def test_a_shipped_id_is_not_given_out_again(repo, slug):
    repo.set_state(phases_shipped=["search", "cart"])
    assert "never reused" in repo.casp("new", "prompt", "--slug", slug, code=1).err


@pytest.mark.parametrize("word", ["किताब", "บัญชี", "น้ำ", "বাংলা"])
def test_vowel_signs_are_part_of_a_word(repo, word):
    assert repo.json("plan", "add-item", "pay", word)["ref"] == f"pay/{word}"
    repo.casp("new", "prompt", "--slug", word)


@pytest.mark.parametrize("part", ["退款按钮", "订单", "款", "API"])
def test_a_plan_is_found_by_part_of_an_unspaced_goal(repo, part):
    repo.casp("plan", "new", "为订单API增加退款按钮", "--slug", "wanted")
    repo.casp("plan", "new", "請求書の印刷を速くする", "--slug", "other")
    assert [match["slug"] for match in repo.json("plan", "find", part)] == ["wanted"]


def test_pyyaml_needs_no_libyaml(repo):
    script = "import sys; sys.modules['yaml._yaml'] = None; from casp_core.cli.main import run; run()"
    repo.run(sys.executable, "-c", script, "plan", "add-item", "pay", "Prix: é", "--after", "cart")
    assert repo.json("plan", "next")["title"] == "Prix: é"
    repo.prompt("refund", note="é\x01")
    assert "REFUND.md:3: control characters" in repo.run(sys.executable, "-c", script, "check", code=1).out
