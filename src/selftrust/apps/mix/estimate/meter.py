"""Runs a `selftrust` command, and prints its CPU seconds and its largest process's peak memory.

This is a small process of its own, because a child's peak starts at that of its parent.
"""

import resource
import subprocess
import sys


def main() -> int:
    command = [sys.executable, "-P", "-m", "selftrust", *sys.argv[1:]]
    status = subprocess.run(command, stdout=subprocess.DEVNULL, check=False).returncode
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    unit = 1 if sys.platform == "darwin" else 1024
    print(f"\n{usage.ru_utime + usage.ru_stime:.6f} {usage.ru_maxrss * unit}")
    return status


if __name__ == "__main__":
    sys.exit(main())
