"""Recording an audit."""

from casp_core.errors import CaspError
from casp_core.model.change_set import ChangeSet


def bump_audit(changes: ChangeSet, rev: str) -> None:
    changes.project.require()
    git = changes.project.git
    if not git.is_ancestor(git.resolve(rev)):
        raise CaspError(f"{rev} is not in the history of HEAD, so an audit of it covers nothing here")
    changes.set_state(last_deep_audit=git.short(rev))
    changes.notes.append(f"audited up to {git.short(rev)}")
