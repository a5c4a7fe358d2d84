from tests.protocols.store.rig import depot, trio  # noqa: F401
