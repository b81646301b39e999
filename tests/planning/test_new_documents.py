import pytest
from support import prompt_at

TODAY = {"CASP_TODAY": "2026-03-01"}


def test_logs_take_the_days_next_number_and_declare_a_known_phase(repo):
    paths = [repo.json("new", "log", "--slug", slug, **TODAY)["path"] for slug in ("PHASE-PAY", "chores")]
    assert paths == ["session-logs/26-03-01-002-PHASE-PAY.md", "session-logs/26-03-01-003-chores.md"]
    assert repo.json("query", "logs.declared_phases") == ["cart", "pay"]


def test_the_projects_own_template_is_filled(repo):
    repo.write("casp/templates/session-log.md", "\ufeffYYYY-MM-DD|YY-MM-DD-NNN|<id>-<slug>|<phase-id>\r\n")
    assert repo.read(repo.json("new", "log", "--slug", "pay", **TODAY)["path"]) == "2026-03-01|26-03-01-002|pay|pay\n"


def test_a_discussion_says_that_it_is_one(repo):
    path = repo.json("new", "discussion", "--slug", "pricing")["path"]
    assert path == "docs/plan/sessions/DISCUSSION-PRICING.md" and "kind: discussion" in repo.read(path)


@pytest.mark.parametrize("slug", ["phase-pay", "pay", "PAY", "../up", "a/b", "", "-x", "phase-", "a b", "x" * 300])
def test_a_taken_or_impossible_slug_is_refused(repo, slug):
    before = repo.files()
    repo.casp("new", "prompt", f"--slug={slug}", code=1)
    assert repo.files() == before


def test_queue_appends_and_chains(repo):
    repo.casp("new", "prompt", "--slug", "phase-export", "--queue")
    assert repo.state["phases_queued"] == ["pay", "refund", "export"]
    assert repo.json("status")["queue"] == [prompt_at(name) for name in ("pay", "refund", "export")]


def test_queueing_links_up_a_queue_that_had_no_chain(repo):
    repo.prompt("pay")
    repo.prompt("refund")
    repo.casp("new", "prompt", "--slug", "export", "--queue")
    repo.settle()
    assert repo.raised() == [] and len(repo.json("status")["queue"]) == 3


def test_a_listed_phase_without_a_prompt_is_not_jumped(repo):
    repo.set_state(phases_queued=["pay", "refund", "unwritten"])
    repo.casp("new", "prompt", "--slug", "export", "--queue")
    repo.settle()
    assert repo.raised() == [] and repo.state["phases_queued"][2:] == ["unwritten", "export"]


def test_queueing_into_an_empty_queue_sets_the_pointer(repo):
    for name in ("pay", "refund"):
        repo.casp("plan", "remove", name)
    repo.casp("new", "prompt", "--slug", "phase-export", "--queue")
    assert (repo.state["next_phase"], repo.state["next_prompt"]) == ("export", prompt_at("export"))


def test_drafting_a_listed_phase_keeps_its_place(repo):
    repo.set_state(phases_queued=["pay", "refund", "export", "import"])
    repo.casp("new", "prompt", "--slug", "export", "--queue")
    assert repo.state["phases_queued"] == ["pay", "refund", "export", "import"]


def test_a_broken_template_is_named_rather_than_the_file_made_of_it(repo):
    repo.write("casp/templates/session-log.md", "---\ntitle: a: b\n---\n")
    assert "casp/templates/session-log.md:2" in repo.casp("new", "log", "--slug", "pay", code=1).err


@pytest.mark.parametrize("spelling", ["<phase-id>", '  "<phase-id>"', "'<phase-id>'  # which"])
def test_a_phase_id_is_quoted_in_the_frontmatter_alone(repo, spelling):
    phase = """it's: "#1" $15"""
    repo.set_state(phases_queued=["pay", "refund", phase])
    repo.write("casp/templates/session-log.md", f"---\nphase: {spelling}\n---\nphase: <phase-id>\n")
    path = repo.json("new", "log", "--slug", phase)["path"]
    assert repo.json("query", f'frontmatter.of("{path}").meta') == {"phase": phase}
    assert repo.read(path).endswith(f"\nphase: {phase}\n")
