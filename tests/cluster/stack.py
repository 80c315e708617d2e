"""The services of the compose files, run as processes on loopback instead of in containers."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil

from tests import compose
from tests.servers import free_port, postgres, postgres_programs, succeeds, wait_for

CONTAINER_HOME = "/opt/airflow"
API_PORT, DEMO_PORT, SCHEDULER_PORT, POSTGRES_PORT, REDIS_PORT = 8080, 8000, 8974, 5432, 6379

# Airflow's defaults wait minutes for a new file or a lost worker.
IMPATIENT = {
    "AIRFLOW__DAG_PROCESSOR__REFRESH_INTERVAL": "5",
    "AIRFLOW__DAG_PROCESSOR__MIN_FILE_PROCESS_INTERVAL": "15",
    "AIRFLOW__CORE__MIN_SERIALIZED_DAG_UPDATE_INTERVAL": "0",
    "AIRFLOW__SCHEDULER__TASK_INSTANCE_HEARTBEAT_TIMEOUT": "40",
    "AIRFLOW__SCHEDULER__TASK_INSTANCE_HEARTBEAT_TIMEOUT_DETECTION_INTERVAL": "5",
    # Only the runs that a test triggers.
    "AIRFLOW__SCHEDULER__USE_JOB_SCHEDULE": "false",
}


class Stack:
    def __init__(self, home: Path):
        self.home = home
        self.services = compose.services(*compose.WITH_CELERY)
        self.ports = {
            port: free_port() for port in (API_PORT, DEMO_PORT, SCHEDULER_PORT, REDIS_PORT)
        }
        self.api_url = f"http://127.0.0.1:{self.ports[API_PORT]}"
        self.demo_url = f"http://127.0.0.1:{self.ports[DEMO_PORT]}"
        self.settings = {}
        self.processes = {}
        self.mount_folders()

    def mount_folders(self):
        """Copy what compose mounts, so that tests may change it."""
        for volume in self.services["scheduler"]["volumes"]:
            if volume["type"] == "bind":
                shutil.copytree(volume["source"], self.on_loopback(volume["target"]))
        (self.home / "output").mkdir()

    @contextmanager
    def running(self):
        with ExitStack() as cleanup:
            self.ports[POSTGRES_PORT] = cleanup.enter_context(postgres())
            self.run_database_scripts()
            cleanup.callback(self.kill_all)
            redis = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.ports[REDIS_PORT])]
            self.start("redis", redis)
            if self.start("init", self.command("init")).wait():
                raise RuntimeError(self.output("init"))
            for name in sorted(self.services.keys() - {"postgres", "redis", "init"}):
                self.start(name, self.command(name))
            for name in sorted(self.services.keys() - {"init"}):
                wait_for(f"the health check of {name}", lambda n=name: self.is_healthy(n), 300)
            yield self

    def run_database_scripts(self):
        """As the PostgreSQL image does with what is mounted in its initdb folder."""
        address = self.on_loopback(f"postgresql://airflow@postgres:{POSTGRES_PORT}/airflow")
        for volume in self.services["postgres"]["volumes"]:
            if volume["target"].startswith("/docker-entrypoint-initdb.d/"):
                script = ["--quiet", "--set=ON_ERROR_STOP=1", "--file", volume["source"]]
                subprocess.run([postgres_programs() / "psql", *script, address], check=True)

    def start(self, name, command):
        with (self.home / "output" / f"{name}.log").open("ab") as log:
            self.processes[name] = psutil.Popen(
                command, stdout=log, stderr=subprocess.STDOUT, **self.process_options(name)
            )
        return self.processes[name]

    def kill(self, name):
        """End a service and all that it started, with no warning."""
        service = self.processes.pop(name)
        if service.poll() is None:
            service.suspend()  # so that it replaces no child
            for process in [*service.children(recursive=True), service]:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            service.wait()

    def kill_all(self):
        for name in list(self.processes):
            self.kill(name)

    def is_healthy(self, name):
        if name in self.processes and self.processes[name].poll() is not None:
            raise RuntimeError(f"{name} has stopped:\n{self.output(name)[-4000:]}")
        _, *check = self.services[name]["healthcheck"]["test"]
        return succeeds([self.on_loopback(word) for word in check], **self.process_options(name))

    def airflow_cli(self, *words):
        options = self.process_options("dag-processor")
        return subprocess.run(["airflow", *words], capture_output=True, text=True, **options).stdout

    def output(self, name):
        return (self.home / "output" / f"{name}.log").read_text()

    def command(self, name):
        service = self.services[name]
        words = [*(service.get("entrypoint") or []), *(service.get("command") or [])]
        if name in {"scheduler", "triggerer"}:
            words.append("--skip-serve-logs")  # that server would listen on every interface
        return [self.on_loopback(word) for word in words]

    def process_options(self, name):
        written = self.services[name].get("environment", {})
        environment = {
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
            "HOME": str(self.home),
            "LANG": "C.UTF-8",
            "AIRFLOW_HOME": str(self.home),
            "AIRFLOW__API__HOST": "127.0.0.1",
            "AIRFLOW__API__PORT": str(self.ports[API_PORT]),
            "AIRFLOW__SCHEDULER__SCHEDULER_HEALTH_CHECK_SERVER_HOST": "127.0.0.1",
            "AIRFLOW__SCHEDULER__SCHEDULER_HEALTH_CHECK_SERVER_PORT": str(
                self.ports[SCHEDULER_PORT]
            ),
            **{key: self.on_loopback(value) for key, value in written.items()},
            **IMPATIENT,
            **self.settings,
        }
        return {"env": environment, "cwd": self.home}

    def on_loopback(self, text):
        """Translate a container's hosts, ports and paths into ours."""
        if text in {"postgres", "0.0.0.0"}:
            return "127.0.0.1"
        if text.isdigit():
            return str(self.ports.get(int(text), text))
        text = re.sub(r"[\w-]+:(\d{4})\b", lambda m: f"127.0.0.1:{self.ports[int(m[1])]}", text)
        return re.sub(f"{CONTAINER_HOME}|^/tmp", str(self.home), text)
