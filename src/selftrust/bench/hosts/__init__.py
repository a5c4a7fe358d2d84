"""Runs a case's parties, as local processes or on SSH hosts.

Both work in one way: an agent is sent through a pipe to a Python, and starts the parties there.
"""

from selftrust.bench.hosts.pool import Pool, Say

__all__ = ["Pool", "Say"]
