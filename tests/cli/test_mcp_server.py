"""The SDK's real client, talking to the real command. A server takes a second to start, so the tests are long."""

import json
import os
import sys
from contextlib import contextmanager

import pytest
from anyio.from_thread import start_blocking_portal
from integration_kit import HOSTILE, say_hostile, with_items
from mcp import Client, StdioServerParameters
from support import CASP

from casp_core.render.bounded import LIMIT, bounded_json


class Agent:
    def __init__(self, portal, client):
        self._portal, self._client = portal, client

    def tools(self):
        return {tool.name: tool for tool in self._portal.call(self._client.list_tools).tools}

    def text(self, tool, arguments, is_error=False):
        result = self._portal.call(self._client.call_tool, tool, arguments)
        assert bool(result.is_error) == is_error, result.content
        return result.content[0].text

    def call(self, tool, **arguments):
        return json.loads(self.text(tool, arguments))

    def refused(self, tool, **arguments):
        return self.text(tool, arguments, is_error=True)


@contextmanager
def serving(repo, *options):
    words = [*CASP[1:], "mcp", str(repo.root), *options]
    server = StdioServerParameters(command=CASP[0], args=words, cwd=repo.root.parent, env=dict(os.environ))
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:
        yield Agent(portal, client)


def test_an_agent_plans_and_works_through_the_tools(repo):
    with serving(repo, "--session", "agent-a") as agent:
        tools = agent.tools()
        assert len(tools) == 12 and not any("fact" in name or "verify" in name for name in tools)
        assert all(tool.description for tool in tools.values())
        assert all(t.annotations.read_only_hint != ("dry_run" in t.input_schema["properties"]) for t in tools.values())

        before = repo.files()
        assert agent.call("plan_new", goal="Make charges idempotent", dry_run=True)["diff"]
        assert "no argument 'dryrun'" in agent.refused("plan_new", goal="Make charges idempotent", dryrun=True)
        assert repo.files() == before
        agent.call("plan_new", goal="Make charges idempotent", slug="payments")
        assert agent.call("plan_find", text="idempotent charge")["matches"][0]["slug"] == "payments"
        agent.call("plan_add_phase", plan="payments", title="Keys", slug="keys")
        for name in ("store", "count"):
            agent.call("plan_add_item", phase="pay", title=f"Do {name}", id=name)
        assert agent.call("work")["item"] == "pay/store"
        assert agent.call("work", verb="end")["directive"] == "guard_next"

        assert agent.call("plan_next", claim=True)["holder"] == "agent-a"
        assert agent.call("plan_next", session="agent-b")["ref"] == "pay/count"
        assert "agent-a" in agent.refused("plan_change", action="claim", ref="pay/store", session="agent-b")
        assert agent.call("plan_change", action="release", ref="pay/store")["released"]
        message = agent.refused("plan_done", ref="pay/store", evidence=["file:nope"])
        assert repo.casp("plan", "done", "pay/store", "--evidence", "file:nope", code=1).err == f"casp: {message}\n"
        agent.call("plan_done", ref="pay/store", evidence=["file:src/shop.py"])
        agent.call("plan_defer", ref="pay/count", note="Later")
        assert agent.call("brief") == repo.json("brief", "--session", "agent-a")

        def states():
            shown = agent.call("plan_show", phase="pay")
            assert shown["plans"] == []
            return [item["state"] for item in shown["unplanned"][0]["items"]]

        assert states() == ["done", "deferred"]
        for action, ref in (("reopen", "pay/store"), ("resume", "pay/count"), ("remove", "pay/count")):
            agent.call("plan_change", action=action, ref=ref)
        assert states() == ["open", "removed"]
        agent.call("plan_change", action="restore", ref="pay/count")
        assert states() == ["open", "open"]


def test_each_call_sees_the_files_as_they_are_and_none_ends_the_server(repo):
    with serving(repo) as agent:
        assert agent.call("check")["findings"] == []
        say_hostile(repo)
        text = agent.text("check", {})
        assert text.isprintable() and "<script>" in json.loads(text)["findings"][0]["label"]
        assert agent.refused("plan_show", plan=HOSTILE).isprintable()

        slow = 'rule TEAM-ECHO-001 "Slow" { fail "x" if "' + "a" * 60 + "!\" matches '^(a+)+$' }"
        repo.write("casp/rules/echo.casp", slow)
        repo.write("casp/config.yaml", "rule_timeout: 0.1\n")
        assert "could not be evaluated" in agent.call("check")["findings"][0]["label"]
        os.remove(repo.root / "casp/rules/echo.casp")

        with_items(repo, *({"id": f"i{n}", "title": "Long " * 50} for n in range(600)))
        text = agent.text("plan_show", {})
        shown = json.loads(text)
        assert len(text) <= LIMIT and len(shown["unplanned"][0]["items"]) + shown["truncated"]["items"] == 600

        assert "verb" in agent.refused("work", verb="sideways")
        assert "fact_verify" in agent.refused("fact_verify")
        os.remove(repo.root / "casp/state.json")
        assert "casp init" in agent.refused("plan_next")
        assert agent.call("check")["verdict"] == "drift"


def test_without_the_extra_it_says_what_to_install(repo, monkeypatch):
    monkeypatch.delitem(sys.modules, "casp_core.cli.mcp.server", raising=False)
    monkeypatch.setitem(sys.modules, "mcp.server.mcpserver", None)
    assert "pip install 'mcp" in repo.casp("mcp", code=1).err


@pytest.mark.parametrize("view", [{"a": "x" * 10**5}, {"a": [{"b": [{"c": ["é" * 999] * 30}] * 30}] * 3}])
def test_a_long_answer_is_cut_and_says_so(view):
    text = bounded_json(view)
    assert len(text) <= LIMIT and json.loads(text)["truncated"]


def test_a_short_answer_is_whole_and_fits_utf8():
    view = {"title": f"{HOSTILE}\udc80é", "rows": list(range(300))}
    assert json.loads(bounded_json(view).encode()) == view
