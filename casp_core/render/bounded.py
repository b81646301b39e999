"""JSON for a model to read: never long enough to flood its context, and explicit about what was cut."""

import json
import re
from collections import Counter
from typing import Any

LIMIT = 24_000
_CUTS = ((500, 20_000), (100, 16_000), (50, 16_000), (20, 12_000), (10, 4000), (10, 500), (5, 200), (2, 100), (1, 40))
"""Ever smaller bounds on the entries of a list and the characters of a text."""


def bounded_json(view: dict[str, Any]) -> str:
    """`truncated` in the result counts the entries or characters that were cut, by the key that held them."""
    for most, width in _CUTS:
        lost: Counter[str] = Counter()
        kept = _cut(view, "", most, width, lost) | ({"truncated": lost} if lost else {})
        text = json.dumps(kept, ensure_ascii=False, separators=(",", ":"), default=str)
        # The json module escapes only the first 32 control characters, and lets through what UTF-8 cannot hold.
        text = re.sub("[\x7f-\x9f\ud800-\udfff]", lambda found: f"\\u{ord(found[0]):04x}", text)
        if len(text) <= LIMIT:
            break
    return text


def _cut(value: Any, key: str, most: int, width: int, lost: Counter[str]) -> Any:
    if isinstance(value, dict):
        return {name: _cut(item, name, most, width, lost) for name, item in value.items()}
    if isinstance(value, list | str) and len(value) > (bound := width if isinstance(value, str) else most):
        lost[key] += len(value) - bound
        value = value[:bound]
    return [_cut(item, key, most, width, lost) for item in value] if isinstance(value, list) else value
