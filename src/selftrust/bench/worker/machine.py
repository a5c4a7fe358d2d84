"""What a sample was measured on."""

import contextlib
import importlib.metadata
import platform
import subprocess
import sys


def describe_machine() -> dict[str, str]:
    from selftrust._kernel import bignum

    return {
        "processor": _processor(),
        "kernel_path": bignum.active_path(),
        "python": platform.python_version(),
        "version": importlib.metadata.version("selftrust"),
    }


def _processor() -> str:
    with contextlib.suppress(OSError, subprocess.CalledProcessError):
        if sys.platform == "darwin":
            command = ["/usr/sbin/sysctl", "-n", "machdep.cpu.brand_string"]
            return subprocess.check_output(command, text=True).strip()
        with open("/proc/cpuinfo", encoding="utf-8", errors="replace") as cpuinfo:
            return name_processor(cpuinfo.read())
    return platform.machine()


def name_processor(cpuinfo: str) -> str:
    """A virtual machine may give only a brand, so the model's numbers are added."""
    pairs = (line.partition(":") for line in cpuinfo.split("\n\n")[0].splitlines())
    fields = {key.strip(): " ".join(value.split()) for key, _, value in pairs}
    name = fields.get("model name") or platform.machine()
    labels = {"cpu family": "family", "model": "model", "CPU part": "part"}
    numbers = [f"{label} {fields[key]}" for key, label in labels.items() if key in fields]
    return f"{name} ({', '.join(numbers)})" if numbers else name
