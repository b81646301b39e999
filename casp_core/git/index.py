"""A glance at git's index file, which usually saves the process that would list its entries' flags."""

import os

_VERSION_2 = b"DIRC\0\0\0\2"
_HEADER, _STAT_DATA = 12, 40
_SPLIT = b"link"
# An entry's 16 bits of flags end in 12 for the length of its path, which are all set if that is too long to fit.
_ANY_FLAG = 0xFFF
# Past a few thousand entries, git is the quicker.
_LARGEST = 1 << 19


def has_no_flags(top: str, id_bytes: int) -> bool:
    """True only for a small index in the usual format in which no entry is marked. Of any other, git must be asked."""
    try:
        if os.path.getsize(path := f"{top}/.git/index") > _LARGEST:
            return False
        with open(path, "rb") as file:
            index = file.read()
    except OSError:
        return False
    if not index.startswith(_VERSION_2):
        return False
    entry, before_flags = _HEADER, _STAT_DATA + id_bytes
    for _ in range(int.from_bytes(index[len(_VERSION_2) : _HEADER])):
        at = entry + before_flags
        if at + 2 > len(index) or (flags := index[at] << 8 | index[at + 1]) >= _ANY_FLAG:
            return False
        # The path follows, and then 1 to 8 zeros up to a multiple of 8.
        entry += (before_flags + 2 + flags + 8) & ~7
    # A checksum ends the file. A split index keeps most of its entries in another.
    return entry + id_bytes <= len(index) and _SPLIT not in index[entry:]
