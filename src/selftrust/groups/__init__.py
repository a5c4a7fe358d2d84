"""Prime-order groups, written multiplicatively, with vectors of scalars and of elements."""

from selftrust._kernel import Indices
from selftrust.groups.group import Group
from selftrust.groups.hashing import tuple_hash
from selftrust.groups.names import get_group, group_names
from selftrust.groups.vectors import Elements, FixedBase, Scalars

__all__ = [
    "Elements",
    "FixedBase",
    "Group",
    "Indices",
    "Scalars",
    "get_group",
    "group_names",
    "tuple_hash",
]
