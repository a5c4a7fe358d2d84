"""Finds the campaigns that a command names."""

import difflib
from collections.abc import Iterable, Sequence

from selftrust.bench.store import Database
from selftrust.bench.store.location import may_hold_password
from selftrust.errors import UsageError


def select_campaigns(database: Database, wanted: Sequence[str]) -> list[int]:
    """Each word is a campaign's number, or else the name of any number of them. None means all."""
    campaigns = database.campaigns()
    chosen = set() if wanted else {campaign.id for campaign in campaigns}
    for word in wanted:
        found = [campaign.id for campaign in campaigns if str(campaign.id) == word]
        found = found or [campaign.id for campaign in campaigns if campaign.name == word]
        if not found:
            hint = nearest(word, (campaign.name for campaign in campaigns))
            raise UsageError(
                f"{database} has no campaign {quoted(word)}; "
                f"{hint or '`selftrust bench list` shows those that it has'}"
            )
        chosen.update(found)
    return sorted(chosen)


def nearest(word: str, names: Iterable[str]) -> str:
    """A question that names the closest of `names`, or nothing."""
    near = difflib.get_close_matches(word, set(names), n=1)
    return f"did you mean {near[0]!r}?" if near else ""


def quoted(word: str) -> str:
    """An argument, for a message. It may be a database's URL whose `--db` was forgotten."""
    return "like that URL (a database goes after --db)" if may_hold_password(word) else repr(word)
