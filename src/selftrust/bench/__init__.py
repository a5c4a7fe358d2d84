"""The benchmarker: campaigns, their hosts and revisions, the result database and reports."""

from selftrust.bench.worker.timer import Timer

__all__ = ["Timer"]
