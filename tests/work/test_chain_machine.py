"""Whatever people, merges and crashes do, the printed directives lead to open work or to `drained`."""

import os
import random
import re
import shlex

import pytest
from faults import at_step, kill
from support import prompt_at

RUNS = int(os.environ.get("RUNS", 6))
MOST_STEPS = 8


class Team:
    def __init__(self, repo, seed):
        self.repo, self.rng, self.phases = repo, random.Random(seed), ["pay", "refund"]

    def attempt(self, line):
        print(line)
        self.repo.casp(*line.split(), code=None)

    def work(self):
        self.attempt(f"work {self.rng.choice(['continue', 'next', 'end', 'find'])}")

    def add(self):
        self.phases.append(f"p{len(self.phases)}")
        if self.rng.random() < 0.7:
            self.attempt(f"new prompt --slug phase-{self.phases[-1]} --queue")
        elif self.is_at_rest():
            self.repo.set_state(phases_queued=[*self.repo.state["phases_queued"], self.phases[-1]])
            print("listed", self.phases[-1])

    def is_at_rest(self):
        """A hand edit made over an interrupted write wins, and what that write was adding is then not promised."""
        return "interrupted" not in self.repo.casp("recover", code=None).out

    def plan(self):
        phase, other = self.rng.choices(self.phases, k=2)
        item = self.rng.choice("xy")
        lines = [
            f"add-item {phase} {item} {self.rng.choice(['', '--should', f'--after {other}'])}",
            f"add-item {self.repo.state['next_phase']} {item}",
            f"move {phase} {self.rng.choice(['--first', f'--after {other}'])}",
            f"claim {phase}/{item} --session other",
            f"defer {phase}/{item} --note later",
        ]
        self.attempt(f"plan {self.rng.choice(lines)}")

    def edit_prompt(self):
        path = prompt_at(self.rng.choice(self.phases))
        line = self.rng.choice(["status: in-progress", "status: Queued", "status: archived", "next_after: null"])
        if (self.repo.root / path).exists() and "status: shipped" not in self.repo.read(path):
            print("edit", path, line)
            self.repo.write(path, re.sub(f"(?m)^{line.split()[0]}.*", line, self.repo.read(path), count=1))

    def ship(self):
        phase = self.rng.choice([self.repo.state["next_phase"] or "pay"] * 2 + [self.rng.choice(self.phases)])
        if (self.repo.root / prompt_at(phase)).exists():
            self.attempt(f"new log --slug {phase}")
            self.attempt(f"ship {phase}")

    def shelve(self):
        verb = self.rng.choice(
            ["defer --note later", "defer --note soon --until 2020-01-01", "remove", "restore", "resume"]
        )
        self.attempt(f"plan {verb} {self.rng.choice(self.phases)}")

    def commit(self):
        self.repo.write(f"src/{self.rng.random()}.py", "pass\n")
        self.repo.commit()

    def edit_pointer(self):
        self.repo.set_state(next_prompt=self.rng.choice([None, "tbd", prompt_at("cart"), *map(prompt_at, self.phases)]))
        print("pointer", self.repo.state["next_prompt"])

    def crash(self):
        line = self.rng.choice(["work continue", f"plan defer {self.rng.choice(self.phases)} --note later"])
        print("crash", line)
        at_step(self.repo, self.rng.randrange(22), kill, *line.split())

    def branch_and_merge(self):
        """Both sides work. A person keeps our side of a conflicted prompt, and leaves the state to `recover`."""
        repo = self.repo
        for switch in (["-C", "side"], ["main"]):
            repo.casp("recover", "--apply", code=None)
            repo.commit()
            repo.git("switch", "-q", *switch)
            print("on", switch[-1])
            self.rng.choice([self.add, self.work, self.ship, self.shelve])()
            self.commit()
        repo.git("merge", "--no-edit", "side", code=None)
        for path in repo.git("diff", "--name-only", "--diff-filter=U").splitlines():
            if path != "casp/state.json":
                repo.git("checkout", "--ours", path)
        repo.commit()
        self.follow()

    def follow(self):
        command = "casp work continue"
        for _ in range(MOST_STEPS):
            answer = self.repo.json(*shlex.split(command)[1:], code=None)
            if answer.get("stage_after") in ("active", "drained"):
                return answer
            assert not answer.get("unresolved") or answer["commands"], answer
            command = answer["commands"][0] if answer["commands"] else "casp work continue"
            print("  →", command)
        raise AssertionError(f"no way forward: {answer}")

    def finish(self):
        for _ in range(8 * len(self.phases) + 3):
            answer = self.follow()
            if answer["stage_after"] == "drained" and not answer["commands"]:
                return
            self.repo.commit()
            self.repo.write(f"src/{self.rng.random()}.py", "pass\n")
            if answer["reason"] == "needs_prompt":
                self.repo.write(answer["prompt"]["path"], answer["prompt"]["text"] + "\nBuild it.\n")
            for command in answer["commands"]:
                print("  →", command)
                assert not self.repo.follow(command, code=None).err
        raise AssertionError("the queue never drains")


@pytest.mark.parametrize("seed", range(RUNS))
def test_there_is_always_a_way_forward_and_no_phase_is_passed_over(repo, seed):
    team = Team(repo, seed)
    moves = [team.work, team.add, team.ship, team.shelve, team.plan] * 2
    moves += [team.commit, team.edit_pointer, team.edit_prompt, team.crash, team.branch_and_merge]
    for _ in range(24):
        team.rng.choice(moves)()
        if team.rng.random() < 0.4:
            team.follow()
    team.finish()
    repo.casp("recover", "--apply", "--choose", "redo")
    team.finish()
    left = repo.json("query", "[p.slug for p in frontmatter.prompts if p.is_open and p.meta.deferred == null]")
    assert (left, repo.state["phases_queued"]) == ([], [])
    assert all((repo.root / prompt_at(phase)).exists() for phase in repo.state["phases_shipped"])
