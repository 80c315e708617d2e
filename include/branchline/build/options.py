"""A task's options as the arguments of Airflow's `BaseOperator`."""

from collections.abc import Callable, Container
from typing import Any

from airflow.sdk import BaseOperator

from branchline.build.arguments import Arguments
from branchline.build.assets import assets
from branchline.build.callbacks import callbacks, function
from branchline.build.convert import imported
from branchline.build.signatures import ANYTHING, signature_of
from branchline.build.site import Site
from branchline.spec.options import CALLBACKS, TaskOptions


def operator_options(options: TaskOptions, names: Container[str], site: Site) -> dict[str, Any]:
    """Those of `names` that are written."""
    return {
        name: _BUILDERS[name](value, site.at(name)) if name in _BUILDERS else value
        for name, value in options.written().items()
        if name in names
    }


def _backoff(factor: float, site: Site) -> float:
    if "float" in signature_of(BaseOperator).keywords["retry_exponential_backoff"].names:
        return factor
    if factor not in (0, 2):
        site.needs_newer_airflow("any factor but 2; write `true`")
    return bool(factor)


def _retry_policy(_: Any, site: Site) -> Any:
    if "retry_policy" not in signature_of(BaseOperator).keywords:
        site.needs_newer_airflow("`retry_policy`")
    return Arguments().instance(site)


def _weight_rule(rule: str, site: Site) -> str:
    if "." in rule:
        imported(rule, site)
    return str(rule)


_BUILDERS: dict[str, Callable[[Any, Site], Any]] = {
    "email": lambda addresses, _: list(addresses) if len(addresses) != 1 else addresses[0],
    "retry_exponential_backoff": _backoff,
    "retry_policy": _retry_policy,
    "weight_rule": _weight_rule,
    "resources": lambda resources, _: resources.written(),
    "executor_config": lambda _, site: Arguments().value(site.written, ANYTHING, site),
    **dict.fromkeys(("start_date", "end_date"), lambda moment, site: site.localised(moment)),
    **dict.fromkeys(("inlets", "outlets"), assets),
    **dict.fromkeys(
        ("pre_execute", "post_execute"), lambda path, site: function(path, site.setting)
    ),
    **dict.fromkeys(CALLBACKS, callbacks),
}
