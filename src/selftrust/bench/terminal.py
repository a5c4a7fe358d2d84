"""Text for a terminal or a pipe. Nothing is cut to a width, and nothing is taken as markup."""

import json
import re
from collections.abc import Sequence
from typing import Any

from rich.cells import cell_len

# Controls, line separators, what reverses the text's direction, and lone surrogates.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: str, keep: str = "") -> str:
    """With control characters spelled out, except those in `keep`."""
    return _UNSAFE.sub(lambda match: match[0] if match[0] in keep else ascii(match[0])[1:-1], text)


def finite(value: Any) -> Any:
    """JSON has no infinity and no NaN, which TOML has. They become text."""
    return json.loads(json.dumps(value), parse_constant=str)


def document(name: str, **content: Any) -> str:
    """What `--json` prints."""
    return json.dumps({"format": f"selftrust-{name}", "version": 1, **finite(content)}, indent=2)


def table(headers: Sequence[str], rows: Sequence[Sequence[str]], *, right: range) -> str:
    """The columns in `right` are aligned to the right. One without any content is left out."""
    lines = [[plain(cell) for cell in row] for row in [headers, *rows]]
    widths = {
        n: max(cell_len(line[n]) for line in lines)
        for n in range(len(headers))
        if any(row[n] for row in rows)
    }

    def pad(cell: str, column: int) -> str:
        space = " " * (widths[column] - cell_len(cell))
        return space + cell if column in right else cell + space

    return "\n".join("  ".join(pad(line[n], n) for n in widths).rstrip() for line in lines)
