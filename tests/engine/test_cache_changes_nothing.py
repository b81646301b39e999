"""The cache holds inputs, so nothing that happens to it changes a report."""

import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from findings import ids
from support import prompt_at
from unprivileged import Unprivileged

from casp_core import cache as caching

REFUND = prompt_at("refund")


@pytest.fixture
def cache(repo, tmp_path, monkeypatch):
    """A warm cache of the test's own, which holds a broken prompt too."""
    repo.write(prompt_at("broken"), "---\na: [\n---\n")
    repo.casp("check", code=1)
    home = shutil.copytree(os.environ["XDG_CACHE_HOME"], tmp_path / "cache")
    monkeypatch.setenv("XDG_CACHE_HOME", str(home))
    # Files that were only just written are not cached.
    with monkeypatch.context() as later:
        later.setattr(time, "time_ns", lambda now=time.time_ns: now() + 10**10)
        repo.casp("check", code=1)
    return Path(home) / "casp"


def corrupt(folder):
    for n, path in enumerate(sorted(folder.iterdir())):
        data = path.read_bytes()
        path.write_bytes([b"", data[: len(data) // 2], data.replace(b"queued", b"QUEUE!") + b"!"][n % 3])


def block(folder):
    shutil.rmtree(folder)
    folder.write_text("A file, where the folder should be.")


@pytest.mark.parametrize("mishap", [shutil.rmtree, corrupt, block])
def test_a_damaged_cache_gives_the_same_report(repo, cache, mishap):
    before = repo.casp("check", code=1)
    mishap(cache)
    assert repo.casp("check", code=1) == before


def test_a_read_only_cache_gives_the_same_report(repo, cache):
    repo.prompt("tax", "someday")
    cache.chmod(0o500)
    try:
        ran = Unprivileged(repo.root).casp("check", code=1)
    finally:
        cache.chmod(0o700)
    assert ran == repo.casp("check", code=1)


def test_an_edit_that_keeps_the_size_and_the_time_is_seen(repo, cache, monkeypatch):
    before = (repo.root / REFUND).stat()
    repo.replace(REFUND, "next_after: pay", "next_after: tax")
    os.utime(repo.root / REFUND, ns=(before.st_atime_ns, before.st_mtime_ns))
    monkeypatch.setattr(time, "time_ns", lambda now=time.time_ns: now() + 10**10)
    assert f"fail prompt_chain.dangling.{REFUND}" in ids(repo)


def test_no_cache_is_kept_where_a_commit_could_forge_it(repo):
    repo.casp("check", XDG_CACHE_HOME=str(repo.root / ".cache"))
    assert not (repo.root / ".cache").exists()


def test_the_cache_stays_bounded(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(caching, "COUNT_LIMIT", 3)
    monkeypatch.setattr(caching, "TRIM_PAUSE", 0)
    for n in range(6):
        cache = caching.Cache("/elsewhere")
        cache.put(f"table {n}", "key", n, most=1)
        cache.save()
    assert len(list((tmp_path / "casp").iterdir())) == 3


def test_a_table_that_shrinks_is_stored_whole(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    for table in ({"key": "long" * 1000}, {"key": "short"}):
        cache = caching.Cache("/elsewhere")
        cache.replace("table", table)
        cache.save()
        assert caching.Cache("/elsewhere").table("table") == table


def test_a_reader_among_writers_sees_one_whole_table_or_none(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    tables = [{"key": str(n) * (n + 1) * 20_000} for n in range(4)]

    def write_and_read(table):
        cache = caching.Cache("/elsewhere")
        cache.replace("table", table)
        cache.save()
        return caching.Cache("/elsewhere").table("table")

    with ThreadPoolExecutor(len(tables)) as pool:
        assert all(seen in (*tables, {}) for seen in pool.map(write_and_read, tables * 50))


def test_remembered_changes_follow_the_commits(repo):
    assert repo.raised() == repo.raised() == []
    repo.write("src/shop.py", "changed")
    repo.git("commit", "-qa", "--amend", "--no-edit")
    assert repo.raised() == repo.raised() == ["warn GIT-001"]
    repo.git("reset", "-q", "--hard", "HEAD@{1}")
    assert repo.raised() == []
