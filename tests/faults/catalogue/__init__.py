"""A tiny run of each protocol that has messages. Each function makes a `Run` on a `Stage`."""

from tests.faults.catalogue import clients, elections, material, mixes, network, online

RUNS = {
    make.__name__: make
    for module in (online, material, clients, mixes, elections, network)
    for make in module.RUNS
}
NETWORK = tuple(make.__name__ for make in network.RUNS)
"""Those that are there for their frames. Their messages are those of other runs."""
QUICK = (
    *("set_up", "shares", "broadcasts", "coins", "fork_and_channel", "zero_test", "inbox"),
    *NETWORK,
)
"""Those that `make test` can afford."""
