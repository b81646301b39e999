"""A project as one run sees it: a tree, the repository around it, and the date."""

import os
from contextlib import suppress
from datetime import UTC, date, datetime
from functools import cached_property
from typing import Any

from casp_core.cache import Cache
from casp_core.errors import CaspError, GitIsOff, Malformed, OverLimit, UsageError
from casp_core.formats.json_reader import read_json
from casp_core.git.repository import Repository
from casp_core.git.review import Review
from casp_core.model.documents import Document, DocumentStore
from casp_core.model.evidence import Evidence
from casp_core.model.plans import Plans
from casp_core.model.queue import Queue
from casp_core.model.queue_state import QueueState
from casp_core.model.state import State
from casp_core.model.surface import Surface
from casp_core.paths import JOURNAL, PLANS_FOLDER, STATE_FILE, find_git_root
from casp_core.storage.tree import FILE, FOLDER, MISSING, OUTSIDE, Tree
from casp_core.storage.work_tree import WorkTree
from casp_core.text import parse_date


def today(chosen: date | str | None = None, default: date | None = None) -> date:
    """The chosen date, else `CASP_TODAY`, else the default, else the UTC date."""
    if isinstance(chosen, date):
        return chosen
    if not (text := chosen or os.environ.get("CASP_TODAY")):
        return default or datetime.now(UTC).date()
    if not (day := parse_date(text)):
        raise UsageError(f"{'--today' if chosen else 'CASP_TODAY'} must be a date such as 2026-07-22, not '{text}'")
    return day


class Project:
    """Reads the working tree, a commit or a test's files alike. Paths are relative to the project's root."""

    def __init__(self, root: str, tree: Tree, git: Repository | None, day: date, cache: Cache) -> None:
        self.root, self.tree, self.today, self.cache = root, tree, day, cache
        self.repository = git
        self.is_half_written = False
        """Whether a command's write was cut short, and has not been finished."""

    @classmethod
    def on_disk(
        cls, root: str, *, use_git: bool = True, base: str | None = None, day: date | str | None = None
    ) -> "Project":
        cache = Cache(find_git_root(root) or root)
        git = Repository(root, base=base, cache=cache) if use_git else None
        project = cls(root, WorkTree(root), git, today(day), cache)
        project.is_half_written = os.path.lexists(os.path.join(root, JOURNAL))
        return project

    def with_tree(self, tree: Tree) -> "Project":
        """The project as it would be with a command's edits."""
        return Project(self.root, tree, self.repository, self.today, self.cache)

    def __enter__(self) -> "Project":
        return self

    def __exit__(self, *_: object) -> None:
        self.cache.save()
        if self.repository:
            self.repository.close()

    def exists(self, path: str) -> bool:
        """Whether the project has a file or folder there."""
        return self.tree.kind(path) not in (MISSING, OUTSIDE)

    def is_file(self, path: str) -> bool:
        return self.tree.is_a(FILE, path)

    def is_folder(self, path: str) -> bool:
        return self.tree.is_a(FOLDER, path)

    def is_outside(self, path: str) -> bool:
        """Whether the path leads out of the project, by `..` or by a link."""
        return self.tree.kind(path) == OUTSIDE

    def names_in(self, folder: str) -> list[str]:
        """The sorted names in a folder; nothing if it is not one."""
        return sorted(self.tree.entries(folder))

    def sha256(self, path: str) -> str:
        """The hex digest of a file of any size."""
        return self.tree.sha256(path)

    def document(self, path: str) -> Document | None:
        """The Markdown file at a path, with its frontmatter and sections."""
        return self.documents.get(path)

    def json_line(self, path: str, *place: str | int) -> int:
        """The line of a key or element in a JSON file."""
        from casp_core.formats.json_editor import line_of

        return line_of(self.read_text(path), place)

    def glob(self, pattern: str) -> list[str]:
        """The sorted paths of the files that match."""
        return self.tree.glob(pattern)

    def read_bytes(self, path: str) -> bytes:
        """A file's bytes. Raises FileNotFoundError if there is none."""
        return self.tree.read_bytes(path)

    def read_text(self, path: str) -> str:
        """A UTF-8 file's text, without a BOM and with `\\n` line ends."""
        return self.tree.read_text(path)

    def read_json(self, path: str) -> Any:
        """A JSON file's value. Raises `Malformed`, with the line and the cause."""
        try:
            return read_json(self.read_text(path), path)
        except OverLimit as error:
            raise self.tree.refuse(path, error.cause) from None

    def read_yaml(self, path: str) -> Any:
        """A YAML file's value, with every scalar as text. Raises `Malformed`."""
        from casp_core.formats.yaml_reader import read_yaml

        try:
            return read_yaml(self.read_text(path), path)
        except OverLimit as error:
            raise self.tree.refuse(path, error.cause) from None

    @property
    def git(self) -> Repository:
        if self.repository is None:
            raise GitIsOff
        return self.repository

    @property
    def place_in_repository(self) -> str:
        """The project's folder as seen from the top of the repository; empty if it is the top."""
        return (self.repository or Repository(self.root)).prefix

    def start_git(self) -> None:
        """Set git to work on what a check will ask, while Python reads the files."""
        with suppress(CaspError):
            self.git.start(self.state.text("last_commit"), self.watched)

    @cached_property
    def documents(self) -> DocumentStore:
        return DocumentStore(self.tree, self.cache, self.root)

    @cached_property
    def state(self) -> State:
        if self.tree.kind(STATE_FILE) == MISSING:
            raise Malformed(STATE_FILE, None, "there is no such file here or above; `casp init` starts a project")
        raw = self.read_json(STATE_FILE)
        if not isinstance(raw, dict):
            raise Malformed(STATE_FILE, 1, "it must hold a JSON object")
        return State(raw, self.tree)

    def require(self) -> State:
        """The state, or a refusal that says why this is no usable project."""
        return self.state

    @cached_property
    def queue_state(self) -> QueueState:
        return QueueState(self.state)

    @cached_property
    def watched(self) -> list[str]:
        """The state surface, and the head if that lies beyond it: all that a clone needs for the gate."""
        state, head = self.state, self.queue_state.usable_pointer
        beyond = head and state.locate(head) == (head, FILE) and not state.owns(head)
        return [*state.surface, head] if head and beyond else state.surface

    @cached_property
    def surface(self) -> Surface:
        return Surface(self)

    @cached_property
    def review(self) -> Review:
        return Review(self.git)

    @cached_property
    def evidence(self) -> Evidence:
        return Evidence(self)

    @cached_property
    def prompts(self) -> list[Document]:
        head = self.queue_state.usable_pointer
        # A head that leads nowhere in the project is the pointer's defect, not also an unreadable prompt.
        stray = head if head and not self.exists(head) else None
        return list(self.documents.folder(self.state.sessions_dir, but=stray).values())

    @cached_property
    def logs(self) -> dict[str, Document]:
        """The session logs by id."""
        return {log.stem: log for log in self.documents.folder(self.state.logs_dir).values()}

    @cached_property
    def head(self) -> Document | None:
        """The prompt at `next_prompt`."""
        pointer = self.queue_state.pointer
        return self.documents.get(pointer) if pointer else None

    @cached_property
    def queue(self) -> Queue:
        return Queue(self.queue_state, self.prompts, self.logs, self.head)

    @cached_property
    def plans(self) -> Plans:
        return Plans(self.queue, list(self.documents.folder(PLANS_FOLDER).values()), self.today)
