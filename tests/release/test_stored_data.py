"""Files exactly as a release stored them. Add to these, and never edit them: every later casp must open them whole."""

import shlex
import sys

from support import prompt_at

RELEASE_1_0 = {
    "casp/plans/cards.md": """---
goal: Take card payments
boundary: No schema changes
links: [docs/cards.md]
---

# cards
""",
    prompt_at("pay"): """---
status: in-progress
next_after: cart
plan: cards
title: Pay by card
items:
  - id: charge
    title: Charge a card
    done: {at: 2026-03-02, by: agent-a, evidence: ["file:src/shop.py"]}
  - id: count
    title: Count charges
    need: should
    after: [charge]
    deferred: {at: 2026-03-02, until: 2099-01-01, note: Needs charts}
  - id: fax
    title: Fax a receipt
    removed: {at: 2026-03-02}
started_at: 2026-03-02
branch: main
---
""",
    prompt_at("tips"): """---
status: archived
next_after: pay
removed: {at: 2026-03-02, status: queued, from: queue, before: refund}
---
""",
    "casp/live/.gitignore": "*\n",
    "casp/live/claims.json": """{"version": 2, "controller": null, "claims": [{"path": "src", "owner": "agent-a",
  "label": null, "note": null, "pid": null, "created_at": "2026-03-02T09:00:00.000Z",
  "expires_at": "2099-01-01T00:00:00.000Z"}]}""",
    "casp/live/transaction.json": '{"version": 1, "edits": [["casp/now.md", null, "4e6f772e0a"]]}',
}


def test_what_release_1_0_stored_opens_whole(repo):
    for path, text in RELEASE_1_0.items():
        repo.write(path, text)
    repo.casp("plan", "restore", "tips")
    repo.settle()
    assert repo.raised() == [] and repo.state["phases_queued"] == ["pay", "tips", "refund"]
    (plan,) = repo.json("plan", "show")["plans"]
    assert [item["state"] for item in plan["phases"][0]["items"]] == ["done", "deferred", "removed"]
    assert (plan["boundary"], plan["links"]) == ("No schema changes", ["docs/cards.md"])
    assert repo.json("live", "claims")["claims"][0]["owner"] == "agent-a"
    assert repo.read("casp/now.md") == "Now.\n"


HOOK_1_0 = """#!/bin/sh
# CASP-MANAGED-HOOK: `casp install-hook` wrote this file, and `casp install-hook --remove` takes it away.
python={python}
if [ -x "$python" ]; then
    exec "$python" -P -m casp_core pre-push
elif command -v casp >/dev/null 2>&1; then
    exec casp pre-push
fi
echo "casp: the push is stopped, because casp cannot run: $python is gone, and casp is not on PATH." >&2
echo "Install casp, then run: casp install-hook" >&2
exit 1
"""


def test_the_hook_of_release_1_0_still_gates(repo):
    repo.add_remote()
    repo.write(".git/hooks/pre-push", HOOK_1_0.format(python=shlex.quote(sys.executable)))
    (repo.root / ".git/hooks/pre-push").chmod(0o755)
    repo.git("push", "origin", "main")
    assert not repo.run("git", "push", "-q", "origin", "main").err
    repo.set_state(next_prompt=prompt_at("gone"))
    repo.commit()
    assert "CASP-PROMPT-001" in repo.run("git", "push", "origin", "main", code=1).err
