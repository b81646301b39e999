import shlex

PROOF = "--evidence file:src/shop.py"


def plan(repo, line, **options):
    return repo.casp("plan", *shlex.split(line), **options)


def ask(repo, line, **options):
    return repo.json("plan", *shlex.split(line), **options)


def refused(repo, line, **options):
    before = repo.files()
    said = plan(repo, line, code=1, **options).err
    assert repo.files() == before
    return said


def lay_out(repo):
    """The plan `cards` has the phase `keys` behind `pay` and `refund`. `pay` has three items, and `keys` one."""
    plan(repo, "new 'Take card payments' --slug cards --boundary 'No schema changes' --link docs/cards.md")
    plan(repo, "add-phase cards 'Idempotency keys' --slug keys")
    plan(repo, "add-item pay 'Charge a card' --id charge")
    plan(repo, "add-item pay 'Pay end to end' --id whole --kind integration --after charge")
    plan(repo, "add-item pay 'Count charges' --id count --should")
    plan(repo, "add-item keys 'Store keys' --id store")
    repo.settle()
    return repo


def order(repo):
    """The queue, once the chain, the list and the pointer are seen to agree on it."""
    state, chain = repo.state, repo.json("query", "[queue.id_of(p) for p in queue.order]")
    assert chain == state["phases_queued"] and state["next_phase"] == next(iter(chain), None)
    assert repo.raised("--no-git", "--only", "PROMPT-*,QUEUE-*") == []
    return chain
