from typing import NamedTuple

import casp_core as casp
from casp_core import Deferral, Document, Fault, Item, Plan, Unproven


class Deferred(NamedTuple):
    """An open item or phase that holds a deferral."""

    ref: str
    """`<phase>` or `<phase>/<item>`."""
    deferral: Deferral
    """Its dates and note."""
    path: str
    """Its prompt."""


class Plans(casp.Provider):
    """Work plans and their items."""

    name = "plans"

    @casp.fact
    def all(self) -> list[Plan]:
        """The plans in `casp/plans`."""
        return list(self.project.plans.plans.values())

    @casp.fact
    def items(self) -> list[Item]:
        """Every item that is well formed, removed ones included."""
        return self.project.plans.all_items

    @casp.fact
    def items_of(self, prompt: Document | None) -> list[Item]:
        """One phase's items."""
        return self.project.plans.items_of(prompt)

    @casp.fact
    def faults(self) -> list[Fault]:
        """Each malformed plan or item, repeated id, and unknown plan or reference."""
        return self.project.plans.faults

    @casp.fact
    def cycles(self) -> list[list[Item]]:
        """Each ring of open items that wait for each other, counting the order of phases."""
        return self.project.plans.cycles

    @casp.fact
    def unproven(self) -> list[Unproven]:
        """Each piece of evidence that neither the files nor their history bear out."""
        return self.project.evidence.unproven(self.items)

    @casp.fact
    def unlisted(self) -> list[Document]:
        """The open prompts that are in no list and no chain, and are not deferred."""
        return self.project.plans.unlisted

    @casp.fact
    def deferred(self) -> list[Deferred]:
        """The deferred phases, then the deferred items that are still open."""
        plans = self.project.plans
        phases = [Deferred(plans.ref_of(prompt), deferral, prompt.path) for prompt, deferral in plans.deferrals.items()]
        return phases + [Deferred(i.ref, i.deferred, i.path) for i in self.items if i.deferred and i.is_open]
