import runpy

import pytest
from support import CHECKOUT

GENERATOR = runpy.run_path(str(CHECKOUT / "docs/generate.py"))


@pytest.mark.parametrize("name", GENERATOR["PAGES"])
def test_a_generated_page_is_current(name):
    assert (CHECKOUT / "docs" / name).read_text("utf-8") == GENERATOR["render"](name), "run `python docs/generate.py`"
