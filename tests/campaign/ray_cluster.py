"""Runs `sim3d campaign` on two Ray nodes on loopback, and kills one of their workers in the middle of a run.

Arguments: the campaign file, the results folder, and a folder of files to delete once they have been read.
Any further ones go to the command. Ray kills runs when memory use passes the share MEMORY_THRESHOLD, if set.
"""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

from ray.cluster_utils import Cluster

import psutil  # isort: skip  (Ray brings it.)

campaign, out, models = map(Path, sys.argv[1:4])
cluster = Cluster()
# A busy machine must not look like a dead node.
patience = {"health_check_failure_threshold": 1000, "worker_register_timeout_seconds": 300}
if threshold := os.environ.get("MEMORY_THRESHOLD"):
    patience |= {"memory_usage_threshold": float(threshold), "memory_monitor_refresh_ms": 50}
common = {"node_ip_address": "127.0.0.1", "num_cpus": 1, "include_log_monitor": False}
cluster.add_node(**common, include_dashboard=False, no_monitor=True, _system_config=patience)
cluster.add_node(**common)

words = ["campaign", campaign, "--out", out, "--ray", cluster.address, "--json", *sys.argv[4:]]
nodes, killed = set(), False
with subprocess.Popen([sys.executable, "-m", "sim3d", *words], stdout=subprocess.PIPE) as driver:
    while driver.poll() is None:
        time.sleep(0.05)
        if (out / "runs.jsonl").exists():
            shutil.rmtree(models, ignore_errors=True)
        for process in psutil.Process().children(recursive=True):
            with contextlib.suppress(psutil.Error):
                if "sim3d_run" in "".join(process.cmdline()):
                    nodes.add(process.ppid())
                    if not killed:
                        process.kill()
                        killed = True
    summary = json.load(driver.stdout)
cluster.shutdown()
print(json.dumps({"nodes": len(nodes), "killed": killed, "runs": summary["runs"]}))
