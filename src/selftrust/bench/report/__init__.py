"""Results as one HTML file that works offline.

`page` gathers what is said, `grid` finds the axes that vary, `tables` and `charts` arrange the
numbers along them, and `drawing` alone knows matplotlib.
"""

from .page import render

__all__ = ["render"]
