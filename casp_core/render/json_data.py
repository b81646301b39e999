"""Results as JSON data. Nothing below this package makes any."""

from datetime import date
from typing import Any

from casp_core.engine.finding import Finding

Json = dict[str, Any]


def plain(value: object) -> Any:
    """Lists, maps and scalars. A record becomes a map of its fields."""
    if value is None or isinstance(value, (str, int, float)):
        return value
    if isinstance(value, Finding):
        return value.as_json()
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    # Named tuples and attrs classes both list their fields here.
    if names := getattr(value, "__match_args__", None):
        return fields(value, *names)
    return [plain(item) for item in value]  # type: ignore[attr-defined]


def fields(record: object, *names: str) -> Json:
    return {name: plain(getattr(record, name)) for name in names}


def given_fields(record: object, *names: str) -> Json:
    """Those that are not null."""
    return {name: value for name, value in fields(record, *names).items() if value is not None}
