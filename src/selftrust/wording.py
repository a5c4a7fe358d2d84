"""Grammar that messages share."""

_PLURALS = {"child": "children", "party": "parties"}


def counted(count: int, noun: str) -> str:
    """As in "1 row" and "1,000 rows"."""
    return f"{count:,} {noun if count == 1 else _PLURALS.get(noun, noun + 's')}"
