"""The state file: its loading, its keys and their types."""

import json

import pytest
from findings import ids

STATE = "casp/state.json"
REQUIRED = ("updated_at", "last_session_id", "last_commit", "current_phase", "phases_shipped")


def alone(repo):
    (finding,) = repo.json("check", code=1)["findings"]
    return finding


def test_a_healthy_project_passes_each_rule_that_applies(repo):
    findings = repo.json("check")["findings"]
    assert {finding["severity"] for finding in findings} == {"pass"}
    assert {finding["id"] for finding in findings} == {
        *(f"state.shape.{key}" for key in (*REQUIRED, "next_phase", "next_prompt")),
        "phases_shipped.unique",
        "next_prompt.exists",
        "next_prompt.status",
        "prompts.shipped_logged",
        "prompts.status_values",
        "prompt_chain.coherent",
        "last_session.log_exists",
        "shipped_log.declared",
        "last_commit.git",
        "workdir.clean",
    }


def test_a_folder_with_no_state_fails_and_says_how_to_start(blank):
    finding = alone(blank)
    assert finding["id"] == "state.file"
    assert "casp init" in finding["detail"]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("", 1, "empty"),
        ("[]", 1, "object"),
        ('{\n"a": 1\n"b": 2}', 3, "not JSON"),
        ('{"a": [1, ]}', 1, "no comma before"),
        ('{\n// why\n"a": 1}', 2, "no comments"),
        ('{\n"a": NaN}', 2, "NaN"),
        ('{\n"a": 1,\n"\\u0061": 2}', 3, "'a' is given twice"),
        ('{\n<<<<<<< HEAD\n"a": 1\n=======\n"a": 2\n>>>>>>> other\n}', 2, "conflict markers"),
        pytest.param('{\n"a": ' + "9" * 5000 + ', "\\x": 1}', 2, "too long", id="a long number"),
    ],
)
def test_a_state_that_does_not_load_is_the_only_finding(repo, text, line, cause):
    repo.write(STATE, text)
    finding = alone(repo)
    assert (finding["rule"], finding["path"], finding["line"]) == ("CASP-STATE-001", STATE, line)
    assert cause in finding["detail"]


@pytest.mark.parametrize("key", [*REQUIRED, "next_phase", "next_prompt"])
def test_a_missing_key_is_one_finding(repo, key):
    repo.write(STATE, json.dumps({name: value for name, value in repo.state.items() if name != key}))
    assert ids(repo, "--no-git") == [f"fail state.shape.{key}"]


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("updated_at", 20260301),
        ("last_session_id", ["26-03-01-001-cart"]),
        ("last_commit", 1234567),
        ("current_phase", 1.1),
        ("next_phase", False),
        ("phases_shipped", {"cart": True}),
        ("phases_queued", ["pay", None]),
        ("phases_backlog", ""),
        ("sessions_dir", "../elsewhere"),
        ("logs_dir", "C:\\logs"),
        ("logs_dir", "session\0logs"),
        ("migrations_dir", ".git/hooks"),
        ("migrations_applied", [1]),
        ("last_deep_audit", 0),
        ("last_change", {}),
        ("casp_version", 1),
    ],
    ids=ascii,
)
def test_an_ill_typed_key_is_one_finding(repo, key, value):
    repo.set_state(**{key: value})
    repo.commit()
    assert ids(repo) == [f"fail state.type.{key}"]


def test_notes_and_the_teams_own_keys_may_hold_anything(repo):
    repo.set_state(notes={"any": [1]}, owner=7)
    assert ids(repo, "--no-git") == []


def test_a_phase_that_shipped_twice_fails(repo):
    repo.set_state(phases_shipped=["cart", "cart"])
    assert ids(repo, "--no-git") == ["fail phases_shipped.unique"]
