from tests.bench.reader import reader  # noqa: F401
from tests.launch.rig import bench  # noqa: F401
