"""`make bench`: ratios side by side, whole runs, and ten times the data. Keep the machine idle."""

import subprocess
import sys

[data] = sys.argv[1:]
for name, *arguments in (["grid", data], ["policies"], ["runs", data], ["scale", data]):
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *arguments], check=True)
