"""`python -m casp_core` is the `casp` command."""

import sys

from casp_core.cli.main import run

if not sys.flags.safe_path:
    # `-m` puts the current folder first, where a repository could shadow a library or pose as a plugin.
    del sys.path[0]
run()
