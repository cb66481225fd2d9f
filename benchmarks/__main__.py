"""`make bench`: ratios side by side, whole runs, and ten times the data. Keep the machine idle."""

import subprocess
import sys

[data] = sys.argv[1:]
wynn = ["--studies", "wynn", "--parts", "folds", "features", "quick"]
for name, *arguments in (
    ["speed", data],
    ["speed", data, *wynn],
    ["grid", data],
    ["policies"],
    ["runs", data],
    ["scale", data],
):
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *arguments], check=True)
