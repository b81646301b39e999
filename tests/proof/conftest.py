from proof_kit import planned_fixture  # noqa: F401
