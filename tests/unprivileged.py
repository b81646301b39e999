"""Running casp so that file permissions bind it, even when the tests run as root."""

import os
import shutil

import pytest
from support import CASP, Repo

# Root keeps its name, so that it can still reach Python, and loses its power to override permissions.
_POWERS = "-dac_override,-dac_read_search"
_SETPRIV = ("setpriv", f"--bounding-set={_POWERS}", f"--inh-caps={_POWERS}")


class Unprivileged(Repo):
    def casp(self, *words, **options):
        if os.geteuid():
            return self.run(*CASP, *words, **options)
        if not shutil.which("setpriv") or self.run(*_SETPRIV, "true", code=None).code:
            pytest.skip("root cannot give up its powers here")
        return self.run(*_SETPRIV, *CASP, *words, **options)
