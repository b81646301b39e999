"""A team's project, honest work on it, and a server's three ways to land a branch."""

import re

from support import prompt_at


def add_phase(repo, phase, *options, items=("one", "two")):
    repo.casp("plan", "add-phase", "pay", f"Deliver {phase}", "--slug", phase, *options)
    front = re.match(r"(?s)---\n.*?\n---\n", repo.read(prompt_at(phase)))[0]
    repo.write(prompt_at(phase), f"{front}\n# {phase}\n\n## MUST\n\n- Each step of {phase} has a module.\n")
    for item in items:
        repo.casp("plan", "add-item", phase, f"Build {item}", "--id", item)


def start_team(repo, *phases, derived=True):
    """Each phase has the items `one` and `two`. In a derived queue, none waits for another."""
    repo.write("src/app.py", "".join(f"setting_{n} = 'as it was'\n" for n in range(9)))
    repo.casp("init", *["--team"] * derived)
    repo.casp("plan", "new", "Take payments", "--slug", "pay")
    for phase in phases:
        add_phase(repo, phase, *["--parallel"] * derived)
    repo.commit("Plan")
    if not derived:
        close(repo, "planning")
    return repo


def build(repo, ref, *options, path=None, text=None):
    """Gives the commit that is cited."""
    name = ref.replace("/", "_")
    repo.write(path or f"src/{name}.py", text or f"def {name}():\n    return 'built'\n")
    commit = repo.commit(f"Build {ref}")
    repo.casp("plan", "done", ref, "--evidence", "commit:HEAD", *options)
    repo.commit(f"Record {ref}")
    return commit


def write_log(repo, phase):
    path = repo.json("new", "log", "--slug", phase)["path"]
    repo.write(path, f"---\nphase: {phase}\n---\n\nWorked on {phase}, and ran its tests.\n")
    return path


def close(repo, phase, *options):
    write_log(repo, phase)
    repo.casp("close", *options)
    repo.commit(f"Close {phase}")


def finish(repo, phase):
    repo.casp("work", "next", phase)
    for item in ("one", "two"):
        build(repo, f"{phase}/{item}")
    close(repo, phase, "--ship")


def branch(repo, name, start="main"):
    repo.git("switch", "-qc", name, start)


def land(repo, name, how, onto="main", keep=False):
    repo.git("switch", "-q", onto)
    if how == "merge":
        repo.git("merge", "-q", "--no-ff", "--no-edit", name)
    elif how == "squash":
        repo.git("merge", "-q", "--squash", name)
        repo.commit(f"{name} (#1)")
    else:
        repo.git("cherry-pick", "--keep-redundant-commits", f"{onto}..{name}", GIT_COMMITTER_NAME="server")
    if not keep:
        repo.git("branch", "-qD", name)
