"""Reads a report back with the standard library's HTML parser."""

from html.parser import HTMLParser
from xml.etree.ElementTree import TreeBuilder

from selftrust.bench.report import render


class _Parser(HTMLParser):
    def __init__(self):
        super().__init__()
        self.tree = TreeBuilder()

    def handle_starttag(self, tag, attributes):
        self.tree.start(tag, dict(attributes))
        if tag in ("meta", "link", "wbr"):
            self.tree.end(tag)

    def handle_endtag(self, tag):
        assert self.tree.end(tag).tag == tag

    def handle_data(self, data):
        self.tree.data(data)


def parse(html):
    parser = _Parser()
    parser.feed(html.strip())
    return parser.tree.close()


def page(records):
    return parse(render(records))


def text(element):
    return " ".join("".join(element.itertext()).split())


def texts(element, path):
    return [text(found) for found in element.iterfind(path)]


def plots(element):
    return element.findall(".//svg[@role='img']")


def rows(table):
    """Each as a dict whose keys are "group/column", or the column alone if it has no group."""
    groups, columns = table.findall("thead/tr")
    above = [text(group) for group in groups for _ in range(int(group.get("colspan")))]
    names = [f"{a}/{text(b)}".lstrip("/") for a, b in zip(above, columns, strict=True)]
    return [dict(zip(names, map(text, row), strict=True)) for row in table.iterfind("tbody/tr")]
