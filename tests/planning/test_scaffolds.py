import pytest

from casp_core import __version__
from casp_core.model.template_files import sealed

FIRST = "docs/plan/sessions/PHASE-1-FIRST-SLICE.md"


def test_a_new_project_is_green_and_hands_over_its_first_prompt(blank):
    blank.casp("init")
    blank.casp("check")
    prompt = blank.casp("next").out
    assert prompt == blank.read(FIRST)
    headings = [line[3:] for line in prompt.splitlines() if line.startswith("## ")]
    assert headings == ["What changed since this was drafted", "MUST", "SHOULD", "Deferred", "DO NOT", "Closing steps"]
    assert "YYYY" not in prompt and "casp:scaffold" not in prompt


def test_a_clone_of_a_new_project_is_green(blank, tmp_path):
    blank.casp("init")
    blank.commit()
    blank.git("clone", "-q", ".", str(tmp_path / "clone"))
    assert blank.below(tmp_path / "clone").raised() == ["warn GIT-001", "warn SESSION-001"]


def test_init_keeps_what_exists(repo):
    repo.write("casp/now.md", "ours")
    before = repo.files()
    repo.casp("init")
    assert before.items() <= repo.files().items()
    assert FIRST not in repo.files()


def test_force_backs_up_and_never_overwrites_a_backup(repo):
    for notes in ("first", "second"):
        repo.write("casp/now.md", notes)
        repo.casp("init", "--force")
    assert [repo.read(f"casp/now.md.{end}") for end in ("bak", "bak1")] == ["first", "second"]
    assert '"cart"' in repo.read("casp/state.json.bak")


def test_init_will_not_write_through_a_link_that_leaves_the_project(blank, tmp_path):
    (tmp_path / "outside").mkdir()
    (blank.root / "docs").symlink_to(tmp_path / "outside")
    assert "must be a folder in the project" in blank.casp("init", code=1).err
    assert not list((tmp_path / "outside").iterdir()) and not blank.files()


def test_upgrade_adds_refreshes_and_keeps(blank):
    blank.casp("init")
    fresh = blank.files()
    blank.set_state(casp_version="0.15.0", own=1)
    blank.write("casp/README.md", sealed("What an earlier release wrote.\n").replace("\n", "\r\n"))
    blank.write("casp/templates/session-log.md", "Our own.\n" + blank.read("casp/templates/session-log.md"))
    blank.write("casp/now.md", "notes")
    (blank.root / "casp/templates/audit-brief.md").unlink()
    blank.casp("upgrade")
    differing = {path for path, content in blank.files().items() if fresh[path] != content}
    assert differing == {"casp/README.md", "casp/templates/session-log.md", "casp/now.md", "casp/state.json"}
    assert blank.files()["casp/README.md"] == fresh["casp/README.md"].replace(b"\n", b"\r\n")
    assert (blank.state["casp_version"], blank.state["own"]) == (__version__, 1)
    blank.casp("upgrade", "--force")
    assert blank.read("casp/templates/session-log.md.bak").startswith("Our own.")
    assert blank.read("casp/now.md") == "notes"


@pytest.mark.parametrize("target", ["../src/shop.py", "nowhere.md"])
def test_upgrade_never_writes_through_a_link(repo, target):
    (repo.root / "casp/README.md").symlink_to(target)
    source = repo.read("src/shop.py")
    assert "left casp/README.md alone" in repo.casp("upgrade", "--force").out
    assert repo.read("src/shop.py") == source and not (repo.root / "casp/nowhere.md").exists()


def test_upgrade_never_lowers_the_version(repo):
    repo.set_state(casp_version="99.0.0")
    repo.casp("upgrade", code=None)
    assert repo.state["casp_version"] == "99.0.0"


def test_upgrade_does_not_bring_back_notes(repo):
    repo.casp("upgrade")
    assert "casp/README.md" in repo.files() and "casp/now.md" not in repo.files()


@pytest.mark.parametrize("options", [[], ["--dry-run"]])
def test_a_file_in_a_folders_place_is_named(blank, options):
    blank.write("session-logs", "")
    assert "session-logs is not a folder" in blank.casp("init", *options, code=1).err
    assert not (blank.root / "docs").exists()


def test_init_says_when_it_is_inside_another_project(repo):
    assert "inside the one at .." in repo.below("src").casp("init").out
