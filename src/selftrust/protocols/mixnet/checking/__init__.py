"""The proofs' equations, checked as one and a tile of rows at a time.

A record takes up to three passes:

1. Check each file's shape, derive the independent generators, and compute the proofs' hashes.
2. Check all equations as one. Each equation, column, link of a shuffle's chain and row of
   plaintexts has a weight from a secret that is drawn for this run. A tile is cut from one file, so
   an element is decoded once, however many equations it is in.
3. If that fails, check step by step and then equation by equation. A malformed element is named
   before a false equation, and either before a later step's missing file.
"""
