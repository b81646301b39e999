"""What the gate raises, in the forms that its tests compare."""


def raised(repo, *options):
    report = repo.json("check", *options, code=None)
    return [finding for finding in report["findings"] if finding["severity"] != "pass"]


def ids(repo, *options):
    """Each WARN and FAIL, sorted and spelled like `fail last_commit.git`."""
    return sorted(f"{finding['severity']} {finding['id']}" for finding in raised(repo, *options))


def the(repo, *options):
    """The one WARN or FAIL."""
    found = raised(repo, *options)
    assert len(found) == 1, found
    return found[0]
