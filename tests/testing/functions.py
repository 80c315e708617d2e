"""Functions that the configs of these tests name."""

from contextlib import suppress
from urllib.request import ProxyHandler, build_opener

from airflow.sdk import BaseHook


def fetch_quietly(url):
    with suppress(OSError):
        return build_opener(ProxyHandler({})).open(url, timeout=5).read().decode()
    return None


def host_of(conn_id):
    return BaseHook.get_connection(conn_id).host


def never_called():
    raise AssertionError("this function should have been mocked")
