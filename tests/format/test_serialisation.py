import os
import subprocess
import sys

import pytest

PRINT_HASH = """
import sys
from pathlib import Path
from airflow.serialization.serialized_objects import LazyDeserializedDAG
from branchline import load_dag
print(LazyDeserializedDAG.from_dag(load_dag("example", Path(sys.argv[1]))).hash)
"""


@pytest.mark.slow
def test_a_dag_has_the_same_version_in_every_process(configs):
    configs.dag("""
        schedule: {cron: [0 6 * * *, 0 9 * * *], assets: [a, {any: [b, c]}]}
        tags: [x, y, z]
        deadline: {interval: 1h, callback: {python: tests.format.parts.late, with: {what: a}}}
        defaults:
          pre_execute: tests.format.parts.note
          on_failure_callback: {uses: tests.format.parts.Notify, with: {text: "{{ run.date }}"}}
          outlets: [d, e]
          resources: {cpus: 1}
        tasks:
          plain: {uses: tests.format.parts.Echo, with: {fixed: {uses: builtins.object}}}
          each: {for_each: [1], python: tests.format.parts.act}
          foreign:
            for_each: [1]
            uses: tests.format.parts.Echo
            with: {text: "{{ item }}", value: {uses: builtins.object}}
    """)
    command = [sys.executable, "-c", PRINT_HASH, configs.folder]
    outputs = [
        subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": seed}) for seed in "12"
    ]
    assert outputs[0].split()[-1] == outputs[1].split()[-1]
