"""Material that is made ahead of time, kept on disk, and spent once.

A run in which no party has a store imports only `place`.
"""
