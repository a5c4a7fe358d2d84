"""Makes matplotlib's SVG document into an element that can share a page with others."""

from xml.etree import ElementTree

_SVG = "{http://www.w3.org/2000/svg}"
_LINK = "{http://www.w3.org/1999/xlink}href"


def inline(document: str, prefix: str, label: str) -> str:
    """Ids get the prefix. The tree is edited, not the text, which may hold anything in a label."""
    root = ElementTree.fromstring(document)
    for element in root.iter():
        element.tag = element.tag.removeprefix(_SVG)
        # Inside a page, its style sheet would apply to everything.
        element[:] = [one for one in element if one.tag not in (f"{_SVG}metadata", f"{_SVG}style")]
        attributes = element.attrib
        if element.tag == "g":
            attributes.pop("id", None)
        if "id" in attributes:
            attributes["id"] = f"{prefix}-{attributes['id']}"
        if _LINK in attributes:
            attributes["href"] = attributes.pop(_LINK).replace("#", f"#{prefix}-")
        if "clip-path" in attributes:
            attributes["clip-path"] = attributes["clip-path"].replace("#", f"#{prefix}-")
        if element.tag != "text":
            element.text = None
        element.tail = None
    root.attrib = {"viewBox": root.attrib["viewBox"], "role": "img", "aria-label": label}
    return ElementTree.tostring(root, encoding="unicode")
