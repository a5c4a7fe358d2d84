"""Text for a terminal or a pipe. Nothing is cut to a width, and nothing is taken as markup."""

from collections.abc import Sequence

from rich.cells import cell_len


def plain(text: str) -> str:
    """On one line, with control characters spelled out."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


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
