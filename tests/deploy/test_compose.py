"""The compose and Astro files. No container is started: tests/cluster runs the same services."""

import re

import pytest
import yaml

from tests.compose import REPO, WITH_CELERY, services

AIRFLOW_SERVICES = {"api-server", "scheduler", "dag-processor", "triggerer"}
PLAIN_SERVICES = AIRFLOW_SERVICES | {"postgres", "init", "demo-api"}


@pytest.fixture(scope="module", params=[(), WITH_CELERY], ids=["plain", "celery"])
def stack(request):
    return services(*request.param)


def mounts(service):
    return {volume["target"]: volume["source"] for volume in service["volumes"]}


@pytest.mark.slow
def test_the_second_file_adds_redis_and_workers():
    assert services().keys() == PLAIN_SERVICES
    assert services(*WITH_CELERY).keys() == PLAIN_SERVICES | {"redis", "worker-1", "worker-2"}


@pytest.mark.slow
def test_every_lasting_service_has_a_health_check(stack):
    assert [name for name, service in stack.items() if "healthcheck" not in service] == ["init"]


@pytest.mark.slow
def test_ports_are_published_on_loopback_only(stack):
    ports = [port for service in stack.values() for port in service.get("ports", [])]
    assert {port["host_ip"] for port in ports} == {"127.0.0.1"}


@pytest.mark.slow
def test_no_key_or_admin_password_is_fixed(stack):
    settings = {key for service in stack.values() for key in service.get("environment", {})}
    assert not [key for key in settings if re.search("AIRFLOW.*(SECRET|FERNET|PASSWORD)", key)]


@pytest.mark.slow
def test_airflow_services_see_the_repo_and_share_one_home(stack):
    for name in AIRFLOW_SERVICES | {name for name in stack if name.startswith("worker")}:
        mounted = mounts(stack[name])
        assert mounted["/opt/airflow"] == "airflow-home"
        for folder in ("dags", "include", "config"):
            assert mounted[f"/opt/airflow/{folder}"] == str(REPO / folder)


def test_the_image_is_the_airflow_that_the_tests_use():
    image = yaml.safe_load((REPO / "docker-compose.yaml").read_text())["x-airflow"]["image"]
    pinned = (REPO / "constraints.txt").read_text().splitlines()
    assert image.replace("apache/airflow:", "apache-airflow==") in pinned


def test_astro_dev_mounts_the_configs_in_each_of_its_services():
    override = yaml.safe_load((REPO / "docker-compose.override.yml").read_text())
    assert override["services"] == {
        name: {"volumes": ["./config:/usr/local/airflow/config:ro"]} for name in AIRFLOW_SERVICES
    }


def test_requirements_give_airflow_no_version_for_astro_to_refuse():
    assert "apache-airflow" in (REPO / "requirements.txt").read_text().splitlines()
