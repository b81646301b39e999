"""What a rule can declare that it blocks. The commands give each word its effect."""

SHIP, DONE, PLAN, WORK, RULES, PUSH = ACTIONS = ("ship", "done", "plan", "work", "rules", "push")


def actions_in(text: str) -> tuple[str, ...]:
    return tuple(text.lower().replace(",", " ").split())
