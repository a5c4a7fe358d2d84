"""Each party's own arguments, where one caller starts them all."""

from collections.abc import Iterable, Mapping, Sequence, Set, Sized

from selftrust.errors import UsageError


def party_arguments(
    count: int, each: Sequence[object] | None, args: Sequence[object], name: str = "`each`"
) -> dict[int, list[str]]:
    """By party: its item of `each`, then `args`, with `{id}` replaced by the party's number."""
    if isinstance(each, str | bytes | Mapping | Set) or not isinstance(each, Sized | None):
        raise UsageError(f"each is a list of arguments, not a {type(each).__name__}")
    if each is not None and len(each) != count:
        raise UsageError(f"{name} needs one value for each of {count} parties, not {len(each)}")
    return {
        party: own_arguments(party, [] if each is None else [each[party - 1]])
        + own_arguments(party, args)
        for party in range(1, count + 1)
    }


def own_arguments(party: int, args: Sequence[object]) -> list[str]:
    """`args` as strings, with `{id}` replaced by the party's number."""
    if isinstance(args, str | bytes) or not isinstance(args, Iterable):
        raise UsageError(f"args is a list of arguments, not a {type(args).__name__}")
    return [str(argument).replace("{id}", str(party)) for argument in args]
