"""The real husky and lefthook, set up by following what casp says."""

import os
import re
import sys
import textwrap

import pytest
from support import NODE_TOOLS, prompt_at


@pytest.fixture
def project(repo, monkeypatch):
    monkeypatch.setenv("PATH", f"{os.path.dirname(sys.executable)}{os.pathsep}{NODE_TOOLS}", prepend=os.pathsep)
    repo.add_remote()
    repo.git("push", "-qu", "origin", "main")
    repo.git("switch", "-qc", "bad")
    repo.set_state(next_prompt=prompt_at("gone"))
    repo.commit()
    repo.git("switch", "-q", "main")
    repo.git("branch", "good")
    return repo


def doctor_passes(repo):
    return any(c["id"] == "hook.pre_push" and c["severity"] == "pass" for c in repo.json("doctor")["checks"])


def is_gated(repo):
    refused = repo.run("git", "push", "origin", "bad", code=None)
    if not refused.code:
        repo.git("push", "--no-verify", "origin", ":bad")
    return refused.code != 0 and "CASP-PROMPT-001" in refused.out + refused.err


def test_husky(project):
    project.run("husky")
    generated = project.read(".husky/_/pre-push")
    project.write(".husky/_/pre-push", f"{generated}\ncasp pre-push || exit 1\n")
    assert not is_gated(project) and not doctor_passes(project)
    path, line = re.search(r"line to (.*):\n +(.*)", project.casp("install-hook", code=1).err).groups()
    project.write(path, f"{line}\necho done\n")
    assert is_gated(project) and doctor_passes(project)
    project.git("push", "origin", "good")


def test_lefthook(project):
    project.write(
        "lefthook.yml", "pre-push:\n  commands:\n    casp:\n      run: casp pre-push\n      use_stdin: true\n"
    )
    project.run("lefthook", "install")
    assert not is_gated(project) and not doctor_passes(project)
    said = project.casp("install-hook", code=1).err
    line, script, config, block = re.search(r"(?s)line `(.*)` in (.*), and this in (.*?):\n(.*)", said).groups()
    project.write(script, f"{line}\n")
    project.write(config, textwrap.dedent(block))
    assert is_gated(project) and doctor_passes(project)
    project.git("push", "origin", "good")
    project.replace(config, "use_stdin: true", "use_stdin: false")
    assert is_gated(project) and not doctor_passes(project)


@pytest.mark.parametrize(
    "script",
    [
        "casp pre-push",
        "casp pre-push || exit 1\necho done",
        "set -e\ncasp pre-push\necho done",
        "casp pre-push\necho done",
        "casp pre-push || true",
        "exit 0\ncasp pre-push",
        "exec true\ncasp pre-push",
        "# casp pre-push",
        "casp pre-push | tee log",
        "casp pre-push | tee log || exit 1",
        "casp pre-push; echo done",
        'casp pre-push || echo "failed $?"',
        "casp pre-push || exit 0",
        "casp pre-push &",
        'echo "run casp pre-push"',
        "echo casp pre-push",
        "if ! casp pre-push; then echo warn; fi",
        "set -e\nset +e\ncasp pre-push\necho done",
        "casp pre-push\nstatus=$?\necho $status",
        'casp pre-push\nstatus=$?\necho done\nexit "$status"',
        'if ! casp pre-push "$@"; then\n  echo "drift; see above" >&2\n  exit 1\nfi',
        "casp pre-push || { echo drift; exit 1; }\necho done",
        'refs=$(cat)\necho "$refs" | casp pre-push || exit $?  # the gate\necho done',
        'echo "running casp pre-push"\nexec casp pre-push "$@"\necho never',
        "true && NO_COLOR=1 casp pre-push 2>&1\n\n# the end",
    ],
)
def test_doctor_is_right_about_a_hook_of_ones_own(project, script):
    project.write(".git/hooks/pre-push", f"#!/bin/sh\n{script}\n")
    (project.root / ".git/hooks/pre-push").chmod(0o755)
    assert doctor_passes(project) == is_gated(project)
