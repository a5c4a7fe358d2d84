"""The end of a BLT file: the names and the title, in the many ways that they are quoted."""

import re

from selftrust.apps.election.files.preflib import NAME_FIELD
from selftrust.apps.election.files.rules import LONGEST_NAME, Line, broken

LABEL = re.compile(r'"?Candidate [0-9]+"?,')
_STRING = r'"((?:[^"]|"")*)"'
_STRINGS = re.compile(rf'((?:{_STRING}(?!")[\s,]*)+)(?:#.*)?')
_ONE_QUOTATION = re.compile(r'([^"]+)"([^"]+)"')


def read_names(
    lines: list[Line], size: int, last: int, commas: bool, notes: list[str]
) -> tuple[list[Line], Line]:
    """The candidates and the title. `last` is the number of the file's last line."""
    entries: list[tuple[int, list[str]]] = []
    for line, content in lines:
        if named := NAME_FIELD.fullmatch(content):
            entries.append((line, [named[2].strip()]))
        elif not content.startswith("#") and content.strip(", "):
            if commas:
                content = LABEL.sub("", content, count=1).rstrip(", ")
            entries.append((line, _parts(content)))
    # Strings that share a line are a name and its party, unless that leaves too few names.
    strings = [(line, [part]) for line, parts in entries for part in parts]
    if len(entries) <= size and len(strings) in (size, size + 1):
        entries = strings
    if len(entries) < size:
        problem = f"the file ends after {len(entries)} of the {size} names; is it cut short?"
        raise broken(last, problem)
    if len(entries) == size:
        notes.append(f"line {last}: there is no title, so this line is taken as a candidate")
    elif len(entries) > size + 1:
        line = entries[size + 1][0]
        if re.fullmatch(r"[0-9][0-9\s=,-]*\s0,*", entries[0][1][0]):
            raise broken(entries[0][0], "there are ballots after the lone 0 that ends them")
        notes.append(f"line {line}: what follows the {size} names and the title is ignored")
    names = [(line, _name(parts)) for line, parts in entries[:size]]
    line, parts = entries[size] if len(entries) > size else (last, [])
    return names, (line, " ".join(parts).removesuffix('""'))


def _parts(content: str) -> list[str]:
    """The strings on a line. A spreadsheet may have put a second layer of quotes around them."""
    for _ in range(2):
        if not (match := _STRINGS.fullmatch(content)):
            break
        parts = [part.replace('""', '"').strip() for part in re.findall(_STRING, match[1])]
        if len(parts) > 1:
            return parts
        content = parts[0]
    # Some programs add quotes without doubling those inside.
    if len(content) > 1 and content[0] == content[-1] == '"':
        content = content[1:-1] if content[1] != '"' else content.strip('"')
    return [content]


def _name(parts: list[str]) -> str:
    """A name, with its party in brackets if the file gives one apart and there is room."""
    if len(parts) == 1 and (match := _ONE_QUOTATION.fullmatch(parts[0])):
        before, inside = match[1].strip(), match[2].strip()
        if match[1].endswith(" "):
            # Both `Lab "Ann LEE"` and `Ann LEE "Labour Party"` occur.
            parts = [inside, before] if " " in inside and " " not in before else [before, inside]
    name, party = parts[0], ", ".join(filter(None, parts[1:]))
    full = f"{name} ({party})"
    return full if party and len(full) <= LONGEST_NAME else name
