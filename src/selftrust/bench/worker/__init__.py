"""The process of one party in one run, and the built-in benchmarks.

The coordinator copies this package beside each revision under the name `selftrust_worker`, so that
all revisions run the same benchmarks. It therefore imports its own modules relatively, and nothing
else from `selftrust.bench`. What a revision may lack is imported where it is used.
"""
