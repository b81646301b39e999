import casp_core as casp
from casp_core.project.paths import join
from casp_core.project.tree import FOLDER

_EXTENSIONS = ("sql", "py", "rb")
_DIRECTIONS = (".up", ".down")


class Migrations(casp.Provider):
    """The migrations in `migrations_dir`."""

    name = "migrations"

    @casp.fact
    def found(self) -> list[str]:
        """Their sorted names: the stems of `.sql`, `.py` and `.rb` files, and Prisma folders. An up/down pair is one."""
        folder, tree = self.project.state.path("migrations_dir"), self.project.tree
        names = set()
        for entry in tree.entries(folder) if folder else ():
            stem, _, extension = entry.rpartition(".")
            if entry.startswith(("__", ".")):
                continue
            if tree.kind(path := join(folder or "", entry)) == FOLDER:
                names |= {entry} if {"migration.sql", "up.sql"} & tree.entries(path).keys() else set()
            elif extension.lower() in _EXTENSIONS:
                names.add(stem.removesuffix(".up"))
        return sorted(name for name in names if not (name.endswith(".down") and name[:-5] in names))

    @casp.fact
    def claimed(self) -> list[str]:
        """`migrations_applied`, sorted and spelled as `found` is."""
        found, names = set(self.found), self.project.state.names("migrations_applied")
        halves = {name: name.rpartition(".")[0] for name in names if name.endswith(_DIRECTIONS)}
        return sorted({halves[name] if halves.get(name) in found else name for name in names})
