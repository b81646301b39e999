"""Rules and plugins for the tests of a team's set-up."""

import sys
import textwrap

import pytest
from support import Repo

from casp_core.engine.plugins import registry_of

RULES, CONFIG = "casp/rules/team.casp", "casp/config.yaml"
OWNED = """
rule TEAM-OWNER-001 "Open prompts have an owner" {
  about "Somebody answers for each open prompt."
  for prompt in frontmatter.prompts if prompt.is_open {
    id "owner.{prompt.slug}"
    fail "{prompt.slug} has no owner" if empty(prompt.meta.owner) { at prompt fix "add `owner`" }
  } otherwise pass "every open prompt has an owner"
}
"""


def failing_if(condition, code="TEAM-X-001"):
    return f'rule {code} "x" {{\n  fail "it holds" if {condition}\n  pass "it does not hold"\n}}\n'


def set_up(repo, rules=None, config=None):
    for path, text in ((RULES, rules), (CONFIG, config)):
        if text is not None:
            repo.write(path, text)
    repo.commit()


def raised(repo, *options):
    return [f for f in repo.json("check", *options, code=None)["findings"] if f["severity"] != "pass"]


class Site(Repo):
    """A folder of installed packages."""

    def install(self, name, source, package=None):
        module = f"plugin_{package or name}"
        self.write(f"{module}.py", f"import casp_core as casp\n{textwrap.dedent(source)}")
        self.write(f"{module}-1.0.dist-info/METADATA", f"Name: {module}\nVersion: 1.0\n")
        self.write(f"{module}-1.0.dist-info/entry_points.txt", f"[casp]\n{name} = {module}\n")
        registry_of.cache_clear()

    def provide(self, plugin, members, name=None, package=None):
        """Install a plugin with one provider, whose class body is `members`."""
        body = textwrap.indent(f"name = {name or plugin!r}\n{textwrap.dedent(members)}", "    ")
        hook = "@casp.hookimpl\ndef casp_providers():\n    return [It]\n"
        self.install(plugin, f"import attrs, pathlib, sys\nclass It(casp.Provider):\n{body}\n{hook}", package)


@pytest.fixture(name="site")
def site_fixture(tmp_path, monkeypatch):
    site = Site(tmp_path / "site")
    monkeypatch.syspath_prepend(site.root)
    monkeypatch.setenv("PYTHONPATH", str(site.root))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    yield site
    registry_of.cache_clear()
    for name in [name for name in sys.modules if name.startswith("plugin_")]:
        del sys.modules[name]
