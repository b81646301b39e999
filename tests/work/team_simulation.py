"""Three people, a bare remote, and a server that merges their pull requests without casp."""

import random
import re
import shutil
from collections import Counter
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from support import Repo, prompt_at

LANDINGS = ("merge", "squash", "rebase")


class Request(NamedTuple):
    author: Repo
    branch: str
    phase: str | None = None
    ends_closed: bool = False
    """Whether it changes the code, and records that with `close`."""
    parent_tip: str | None = None
    """Where the branch that it is stacked on ended."""


class Team:
    def __init__(self, folder, queue, seed, patch):
        self.folder, self.is_derived, self.random, self._patch = folder, queue == "derived", random.Random(seed), patch
        self.counts, self._now, self._serial = Counter(), datetime(2026, 1, 5, 9, tzinfo=UTC), 0
        self._landed_phases, self._stray_files = [], []
        self._tick()
        self.server = Repo(folder / "server").start()
        self.remote = self.server.add_remote()
        self._found()
        self.people = [self._clone(name) for name in ("ann", "bob", "cy")]
        for person in self.people:
            person.git("config", "user.name", person.root.name)
            person.git("config", "user.email", f"{person.root.name}@example.invalid")

    def _tick(self):
        self._now += timedelta(minutes=self.random.randrange(1, 90))
        for name in ("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"):
            self._patch.setenv(name, self._now.isoformat())
        self._patch.setenv("CASP_TODAY", str(self._now.date()))

    def _name(self, kind):
        self._serial += 1
        return f"{kind}-{self._serial}"

    def _commit(self, repo, message):
        self._tick()
        repo.git("add", "--all")
        repo.git("commit", "-qm", message, code=None)

    def _clone(self, name):
        self.server.git("clone", "-q", "--no-local", "--single-branch", str(self.remote), str(self.folder / name))
        return Repo(self.folder / name)

    def _found(self):
        repo = self.server
        repo.write("src/app.py", "def main():\n    return 0\n")
        repo.casp("init", *["--team"] * self.is_derived)
        repo.casp("plan", "new", "Take payments", "--slug", "pay")
        for _ in range(4):
            self._add_phase(repo)
        self._commit(repo, "Plan the work")
        self._close(repo, "planning")
        repo.git("push", "-q", "origin", "main")

    # What people do

    def _add_phase(self, repo):
        phase, placing = self._name("part"), ["--parallel"] * (self.is_derived and self.random.random() < 0.7)
        repo.casp("plan", "add-phase", "pay", f"Deliver {phase}", "--slug", phase, *placing)
        front = re.match(r"(?s)---\n.*?\n---\n", repo.read(prompt_at(phase)))[0]
        repo.write(prompt_at(phase), f"{front}\n# {phase}\n\n## MUST\n\n- Each step of {phase} has a module.\n")
        for step in range(self.random.randint(1, 3)):
            repo.casp("plan", "add-item", phase, f"Write step {step}", "--id", f"step{step}")

    def _close(self, repo, phase, *options):
        if options or not self.is_derived:
            path = repo.json("new", "log", "--slug", phase)["path"]
            declared = f"phase: {phase}" if options else "topic: progress"
            repo.write(path, f"---\n{declared}\n---\n\nWorked on {phase}, and ran its tests.\n")
            repo.casp("close", *options)
            self._commit(repo, f"Close {phase}")

    def _build(self, repo, item):
        name = re.sub(r"\W", "_", f"{item}_{repo.root.name}")
        repo.write(f"src/{name}.py", f"def {name}():\n    return {self._serial}\n")
        repo.write(f"tests/test_{name}.py", f"from src.{name} import *\n\n\ndef test_it():\n    assert {name}()\n")
        self._commit(repo, f"Build {item}")
        evidence = self.random.choice(["commit:HEAD", "commit:HEAD", f"test:tests/test_{name}.py::test_it"])
        repo.casp("plan", "done", item, "--evidence", evidence)
        self._commit(repo, f"Record {item}")
        return f"src/{name}.py"

    def _work(self, repo, branch):
        """Follows `work continue` for a few steps. None if there is nothing to take."""
        if (answer := repo.json("work", "continue", "--dry-run"))["reason"] not in ("next_item", "ready_to_ship"):
            self.counts[answer["reason"]] += 1
            return None
        phase, built = answer["phase"], None
        for _ in range(self.random.randint(1, 4)):
            if repo.json("work", "continue", "--dry-run")["phase"] != phase:
                break
            if (answer := repo.json("work", "continue"))["reason"] != "next_item":
                break
            built = self._build(repo, answer["item"])
        if answer["reason"] == "ready_to_ship":
            self._close(repo, phase, "--ship", *["--phase", phase] * self.is_derived)
            self.counts["shipped"] += 1
        else:
            self._close(repo, phase)
        if built and self.random.random() < 0.3:
            repo.write(built, f'"""Reviewed."""\n\n\n{repo.read(built)}')
            self._commit(repo, "Apply a suggestion")
            self.counts["review fix"] += 1
        return Request(repo, branch, phase, ends_closed=bool(built))

    def _plan(self, repo, branch):
        for _ in range(2):
            self._add_phase(repo)
        self._commit(repo, "Plan more")
        return Request(repo, branch)

    def _ignore_casp(self, repo, branch):
        reverted = self._stray_files.pop() if self._stray_files and self.random.random() < 0.4 else None
        self._tick()
        if reverted:
            repo.git("revert", "--no-edit", repo.git("log", "-1", "--format=%H", "--no-merges", "--", reverted))
        else:
            repo.write(f"tools/{branch}.py", f"print({branch!r})\n")
            self._commit(repo, "Add a tool")
        self.counts["revert" if reverted else "no casp"] += 1
        return Request(repo, branch)

    def _open(self, repo):
        # Somebody who fetches only main cannot know what is taken, and may do the same work.
        seen = "main" if self.random.random() < 0.25 else "*"
        repo.git("fetch", "-q", "--prune", "origin", f"+refs/heads/{seen}:refs/remotes/origin/{seen}")
        repo.git("switch", "-q", "--no-track", "-c", branch := self._name("topic"), "origin/main")
        if self.random.random() < 0.2:
            requests = [self._ignore_casp(repo, branch)]
        elif not (request := self._work(repo, branch)):
            requests = [self._plan(repo, branch)]
        else:
            requests = [request]
            if self.random.random() < 0.25:
                tip = repo.git("rev-parse", "HEAD")
                repo.git("switch", "-qc", stacked := self._name("stacked"))
                if child := self._work(repo, stacked):
                    requests.append(child._replace(parent_tip=tip))
        for request in requests:
            self._require_green(repo, "--rev", request.branch)
            repo.git("push", "-q", "origin", request.branch)
        return requests

    def _update(self, request, by_rebase):
        """The author brings in main, and lets `recover` merge whatever conflicts."""
        repo = request.author
        repo.git("fetch", "-q", "origin", "main:refs/remotes/origin/main")
        repo.git("switch", "-q", request.branch)
        self._tick()
        start = ["--onto", "origin/main", request.parent_tip] if request.parent_tip else ["origin/main"]
        verb = "rebase" if by_rebase else "merge"
        ran = repo.run("git", verb, *start, code=None, GIT_EDITOR="true")
        while ran.code:
            assert repo.git("diff", "--name-only", "--diff-filter=U"), ran
            repo.casp("recover", "--apply", code=None)
            repo.git("add", "--all")
            assert not repo.git("grep", "-l", "^<<<<<<<", code=None)
            self.counts["recovered"] += 1
            ran = repo.run("git", verb, "--continue", code=None, GIT_EDITOR="true")
        self._require_green(repo)
        repo.git("push", "-qf", "origin", request.branch)

    # What the server does

    def _try_landing(self, request, how):
        """Gives the paths that conflict."""
        server, theirs = self.server, f"origin/{request.branch}"
        server.git("fetch", "-q", "--prune")
        self._tick()
        words = {
            "merge": ("merge", "--no-ff", "--no-edit", theirs),
            "squash": ("merge", "--squash", theirs),
            "rebase": ("cherry-pick", "--keep-redundant-commits", f"main..{theirs}"),
        }[how]
        if (ran := server.run("git", *words, code=None)).code:
            conflicts = server.git("diff", "--name-only", "--diff-filter=U").splitlines()
            assert conflicts, ran
            server.git("cherry-pick", "--quit")
            server.git("reset", "-q", "--hard", "origin/main")
            return conflicts
        if how == "squash":
            self._commit(server, f"{request.branch} (#{self.counts['landed']})")
        server.git("push", "-q", "origin", "main")
        return []

    def _land(self, request):
        how = self.random.choice(LANDINGS)
        if request.parent_tip:
            self._update(request, by_rebase=True)
            self.counts["stacked"] += 1
        if conflicts := self._try_landing(request, how):
            if self.is_derived:
                assert conflicts == [prompt_at(request.phase)] and request.phase in self._landed_phases
            self._update(request._replace(parent_tip=None), by_rebase=how == "rebase" or self.random.random() < 0.5)
            assert self._try_landing(request, how) == []
        # Half of the branches are left on the remote, as they are in life.
        if self.random.random() < 0.5:
            self.server.git("push", "-q", "origin", f":{request.branch}")
        self.counts.update(["landed", how])
        if self.counts["landed"] % 25 == 0:
            for repo in (Repo(self.remote), self.server, *self.people):
                repo.git("repack", "-dq")
        self._landed_phases.append(request.phase)
        if (self.server.root / (tool := f"tools/{request.branch}.py")).exists():
            self._stray_files.append(tool)
        self._judge_main(request)

    def _require_green(self, repo, *options):
        repo.casp("check", *options)

    def _judge_main(self, request):
        """In a stored queue, work that no `close` recorded is rightly a WARN, until the next one that does."""
        fresh = self._clone(self._name("fresh"))
        allowed = [] if self.is_derived or request.ends_closed else ["warn GIT-001"]
        assert fresh.raised() in ([], allowed), f"{request}\n{fresh.casp('check', code=None).out}"
        shutil.rmtree(fresh.root)

    def run(self, requests):
        while self.counts["landed"] < requests:
            stacks = [self._open(person) for person in self.random.sample(self.people, self.random.randint(2, 3))]
            while stacks := [stack for stack in stacks if stack]:
                self._land(self.random.choice(stacks).pop(0))
        return self.counts
