"""The built-in benchmarks, which `catalogue` lists.

Each pays its one-off costs before the timer, and checks its result after it. Their operands are
no secrets: they come from a fixed seed, so that every party and every revision has the same.
"""
