"""A DAG's deadline alerts. Airflow stores each callback as a path with plain arguments."""

import inspect
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from airflow import sdk
from airflow.sdk.definitions import deadline as airflow_deadline

from branchline.build.arguments import Arguments, constructed
from branchline.build.callbacks import notifier_class
from branchline.build.convert import imported
from branchline.build.site import Site
from branchline.spec.dag_options import Deadline
from branchline.spec.objects import Call


def deadline_alerts(deadlines: Sequence[Deadline], site: Site) -> list[Any]:
    return [
        airflow_deadline.DeadlineAlert(
            reference=_reference(each.reference, site.at(index, "reference")),
            interval=each.interval,
            callback=_callback(each.callback, site.at(index, "callback")),
        )
        for index, each in enumerate(deadlines)
    ]


def _reference(name: str, site: Site) -> Any:
    references = airflow_deadline.DeadlineReference
    if name == "average_runtime":
        if not hasattr(references, "AVERAGE_RUNTIME"):
            site.needs_newer_airflow("`average_runtime`")
        return references.AVERAGE_RUNTIME()
    if name in ("queued", "logical_date"):
        return references.DAGRUN_QUEUED_AT if name == "queued" else references.DAGRUN_LOGICAL_DATE
    return references.FIXED_DATETIME(site.localised(datetime.fromisoformat(name)))


def _callback(call: Call, site: Site) -> Any:
    if call.python:
        target = imported(call.python, site.at("python"))
        keywords = Arguments().keywords(target, site.at("with"))
        is_async = inspect.iscoroutinefunction(target)
    else:
        target = notifier_class(call, site)
        keywords = Arguments().keywords(target, site.at("with"), target.template_fields)
        constructed(target, site, **keywords)
        is_async = target.async_notify is not sdk.BaseNotifier.async_notify
    if "SyncCallback" in sdk.__all__:
        return (sdk.AsyncCallback if is_async else sdk.SyncCallback)(target, keywords)
    if not is_async:
        site.needs_newer_airflow("deadline callbacks that are not `async`")
    return vars(airflow_deadline)["AsyncCallback"](target, keywords)
