import casp_core as casp
from casp_core import Document, Fork, Link


class Queue(casp.Provider):
    """The shape of the `next_after` chain."""

    name = "queue"

    @casp.fact
    def head(self) -> Document | None:
        """The prompt at `next_prompt`."""
        return self.project.head

    @casp.fact
    def successor(self) -> str | None:
        """The id of the phase that would follow the head, or become it."""
        phase = self.project.queue.successor
        return phase.id if phase else None

    @casp.fact
    def open(self) -> list[Document]:
        """The prompts that are queued or in progress, by name."""
        return self.project.queue.open

    @casp.fact
    def deferred(self) -> list[Document]:
        """The open prompts that hold a deferral, even if its date has come."""
        return self.project.queue.deferred

    @casp.fact
    def order(self) -> list[Document]:
        """The open prompts that the chain reaches from the head, head first."""
        return self.project.queue.order

    @casp.fact
    def ready(self) -> list[Document]:
        """The phases that can be worked on now. In a stored queue that is the head alone."""
        return self.project.queue.ready

    @casp.fact
    def early(self) -> list[Link]:
        """In a derived queue, each shipped phase that waits for an open one."""
        return self.project.queue.early

    @casp.fact
    def links(self) -> list[Link]:
        """The `next_after` of each open prompt that declares one."""
        return self.project.queue.links

    @casp.fact
    def cycles(self) -> list[list[Document]]:
        """Each ring of open prompts, starting from its first path."""
        return self.project.queue.cycles

    @casp.fact
    def forks(self) -> list[Fork]:
        """Each predecessor that several open prompts share, however they spell it."""
        return self.project.queue.forks

    @casp.fact
    def unreachable(self) -> list[Document]:
        """The open prompts that declare a predecessor and that no chain from the head reaches."""
        return self.project.queue.unreachable

    @casp.fact
    def find(self, name: str) -> Document | None:
        """The prompt that answers to a stem or a slug."""
        return self.project.queue.find(name)

    @casp.fact
    def answers_to(self, prompt: Document, name: str) -> bool:
        """Whether a name finds the prompt, or finds none and has its letters and digits."""
        return self.project.queue.answers_to(prompt, name)

    @casp.fact
    def id_of(self, prompt: Document) -> str:
        """A prompt's phase id: the entry of the state's lists that it answers to, else its slug."""
        return self.project.queue.id_of(prompt)

    @casp.fact
    def predecessor(self, prompt: Document | None) -> Document | None:
        """The prompt that a prompt's `next_after` names."""
        return prompt and self.project.queue.predecessor(prompt)

    @casp.fact
    def open_predecessor(self, prompt: Document | None) -> Document | None:
        """The open phase that a prompt is chained behind, looking through archived ones."""
        return prompt and self.project.queue.open_predecessor(prompt)
