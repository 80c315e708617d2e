"""Every benchmark in turn. Tables go to standard output, and progress to standard error."""

import subprocess
import sys

for name in ("loading", "commands", "scenarios", "http_tasks"):
    print(f"\n## {name}", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
