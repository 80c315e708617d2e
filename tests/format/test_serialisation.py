import os
import subprocess
import sys

import pytest
from airflow.serialization.serialized_objects import LazyDeserializedDAG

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


SHARED = {
    "_defaults.yaml": """
        vars: {limit: 1}
        defaults: {http: {conn_id: api, timeout: 5s}}
        templates:
          call: {http: {json: {n: 1}}}
          pick: {branch: {if: vars.limit > 0, then: send}}
          script: {bash: {$file: run.sh}}
    """,
    "run.sh": "echo one",
}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("limit: 1", "limit: 2"),
        ("timeout: 5s", "timeout: 6s"),
        ("{n: 1}", "{n: '1'}"),
        ("{n: 1}", "{n: true}"),
        ("{n: 1}", "{n: 1, m: null}"),
        ("> 0", ">= 0"),
        ("echo one", "echo two"),
    ],
)
def test_an_edit_outside_the_dags_own_file_makes_a_new_version(configs, old, new):
    def version(replacement):
        for name, text in SHARED.items():
            configs.write(name, text.replace(old, replacement))
        dag = configs.dag(
            "tasks: {a: {extends: pick}, send: {extends: call}, b: {extends: script}}"
        )
        return LazyDeserializedDAG.from_dag(dag).hash

    assert version(old) == version(old) != version(new)
