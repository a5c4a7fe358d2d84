"""What `scaling.py` measures. A case makes its input of size n, and returns the work to time."""

from importlib import import_module

from .common import CASES

__all__ = ["CASES"]

# In the order of the table. Importing a subject adds its cases.
for _subject in (
    "tables",
    "counts",
    "mixing",
    "clients",
    "programs",
    "stores",
    "outsourcing",
    "benchmarks",
):
    import_module(f".{_subject}", __name__)
