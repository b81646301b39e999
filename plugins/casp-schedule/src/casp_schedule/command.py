"""`casp schedule`. Each check imports this module, so typer is left out: casp supplies `Option` when it runs."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Annotated, Any

import casp_core as casp
from casp_schedule.reader import PATH

if TYPE_CHECKING:
    from typer import Option


def schedule(
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
    today: Annotated[str | None, Option(metavar="DATE", help="Look from this date.")] = None,
) -> None:
    """List the dated claims, each ahead, due or passed.

    $ casp schedule --json
    """
    with casp.open_facts(today=today) as facts:
        now, claims = facts.clock.today, _claims(facts)
    if as_json:
        print(json.dumps({"schema_version": 1, "today": now, "claims": claims}, indent=2, default=str))
        return
    for claim in claims:
        name = f"{claim['id']} (shipped)" if claim["shipped"] else claim["id"]
        notes = filter(None, (name, claim["before"] and f"before {claim['before']}", claim["note"]))
        print(casp.printable(f"{claim['date']}  {claim['status']:6}  {claim['kind']:6}  {' · '.join(notes)}"))
    if not claims:
        print(f"Nothing is dated; {PATH} holds anchors and due dates.")


def _claims(facts: casp.Facts) -> list[dict[str, Any]]:
    if facts.schedule.faults:
        raise casp.CaspError(*(f"{PATH}: {fault.cause}" for fault in facts.schedule.faults))
    rows = [("anchor", anchor.id, None, None, anchor) for anchor in facts.schedule.anchors]
    rows += [("phase", due.phase, due.before, due.is_shipped, due) for due in facts.schedule.due]
    claims = []
    for kind, name, before, shipped, entry in rows:
        if entry.date is None:
            raise casp.CaspError(f"{PATH}: the date of {name} is '{entry.written}', not YYYY-MM-DD")
        days = (entry.date - facts.clock.today).days
        when = {"date": entry.date, "status": "ahead" if days > 0 else "passed" if days else "due", "days": days}
        claims.append({"kind": kind, "id": name, **when, "before": before, "shipped": shipped, "note": entry.note})
    return sorted(claims, key=lambda claim: claim["date"])
