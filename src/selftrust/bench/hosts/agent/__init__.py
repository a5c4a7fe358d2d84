"""The program that runs on a host for as long as a campaign lasts.

Its source is sent through a pipe, so it imports only the standard library and, relatively, its own
modules. Every message has a "kind":

    to the agent                                   from the agent
                                                   hello (platform)
    find (names)                                   lacking (names)
    piece (data) ... unpack (name, is_library)     done (problem)
    clean                                          done (problem)
    start (party, order, libraries, files, ...)    report (party, report) ...
                                                   ended (party, how, output)
    tell (party, order), trace, stop
    the end of the pipe, or silence                gone (reason)
"""

MODULES = ("wire", "cache", "strays", "party", "serve")
"""Each after those that it imports."""
