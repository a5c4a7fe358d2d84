"""Why there is no environment."""

import re

from selftrust.errors import SelftrustError


class BuildFailed(SelftrustError):
    """A revision or a dependency cannot be built. `output` is what the tool wrote."""

    def __init__(self, message: str, output: str = "") -> None:
        super().__init__(without_credentials(message))
        self.output = without_credentials(output)


class Unsuitable(SelftrustError):
    """A host's platform cannot run what is built here."""


def without_credentials(text: str) -> str:
    """A token may stand in a URL's user name or query as well as in its password."""
    text = re.sub(r"(?<=://)[^/\s]+@", "****@", text)
    return re.sub(r"(://[^\s?]+\?)[^\s'\")]+", r"\1****", text)
