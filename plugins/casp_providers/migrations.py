import casp_core as casp

_EXTENSIONS = ("sql", "py", "rb")
_SCRIPTS = ("migration.sql", "up.sql")
_DIRECTIONS = (".up", ".down")


class Migrations(casp.Provider):
    """The migrations in `migrations_dir`."""

    name = "migrations"

    @casp.fact
    def found(self) -> list[str]:
        """Their sorted names: stems of `.sql`, `.py` and `.rb` files, and Prisma folders. An up/down pair is one."""
        if not (folder := self.project.state.path("migrations_dir")):
            return []
        project, names = self.project, set()
        for entry in project.names_in(folder):
            path, (stem, _, extension) = f"{folder}/{entry}", entry.rpartition(".")
            if entry.startswith(("__", ".")):
                continue
            if stem and extension.lower() in _EXTENSIONS and project.is_file(path):
                names.add(stem.removesuffix(".up"))
            elif any(project.is_file(f"{path}/{name}") for name in _SCRIPTS):
                names.add(entry)
        return sorted(name for name in names if not (name.endswith(".down") and name[:-5] in names))

    @casp.fact
    def claimed(self) -> list[str]:
        """`migrations_applied`, sorted and spelled as `found` is."""
        found, names = set(self.found), self.project.state.names("migrations_applied")
        halves = {name: name.rpartition(".")[0] for name in names if name.endswith(_DIRECTIONS)}
        return sorted({halves[name] if halves.get(name) in found else name for name in names})
