"""`for_each`: listing the items, and giving each instance of the task its own.

Airflow maps the task over a list of empty keyword arguments, one for each item. The items travel
in an XCom beside it, so they fit any operator and Airflow never renders them.
"""

from collections.abc import Mapping, MappingView
from typing import Any, cast

from airflow.providers.common.compat.sdk import AirflowFailException

from branchline.expressions.evaluate import as_text
from branchline.runtime.masking import hide
from branchline.runtime.results import items_step
from branchline.runtime.scope import Scope
from branchline.runtime.setting import Setting

ITEMS_KEY = "items"
_MAX_LABEL_LENGTH = 100


def list_items(for_each: Any, scope: Scope) -> list[dict[str, Any]]:
    items = scope.render(for_each)
    if isinstance(items, MappingView):  # From `.items()`, `.keys()` or `.values()`.
        items = [list(each) if isinstance(each, tuple) else each for each in cast(Any, items)]
    if not isinstance(items, list):
        hint = "; `.items()` gives its pairs" if isinstance(items, Mapping) else ""
        message = f"`for_each` needs a list, and `{for_each}` gave {as_text(items)[:200]!r}{hint}"
        raise AirflowFailException(hide(message))
    if len(items) > (limit := _max_items()):
        raise AirflowFailException(
            f"`for_each` has {len(items):,} items, and Airflow's `[core] max_map_length` is "
            f"{limit:,}; raise that, or take several at a time with `| batch(100)`"
        )
    scope.context["ti"].xcom_push(key=ITEMS_KEY, value=items)
    return [{} for _ in items]


def _max_items() -> int:
    from airflow.configuration import conf

    return int(conf.getint("core", "max_map_length"))


def scope_for(setting: Setting, context: Any) -> Scope:
    """The scope of the running task. Under `for_each`, `context` gains `item` and its label."""
    ti = context["ti"]
    if ti.task_id not in setting.labels or "item" in context:
        return Scope(setting, context)
    items = ti.xcom_pull(task_ids=items_step(ti.task_id), key=ITEMS_KEY, map_indexes=-1)
    context["item"] = items[ti.map_index]
    scope = Scope(setting, context)
    template = setting.labels[ti.task_id]
    label = scope.text(template) if template else _label(context["item"])
    context["item_label"] = " ".join(hide(label).split())[:_MAX_LABEL_LENGTH]
    context["map_index_template"] = "{{ item_label }}"
    return scope


def _label(item: Any) -> str:
    if isinstance(item, Mapping):
        item = next((item[key] for key in ("name", "id") if key in item), item)
    return as_text(item)


def keep_place(result: Any, scope: Scope) -> Any:
    """Store an item's `None`, which Airflow would not, so that all results come in one call."""
    if result is None and scope.context["task"].do_xcom_push:
        ti = scope.context["ti"]
        # A function may have pushed a result by hand.
        if ti.xcom_pull(task_ids=ti.task_id, map_indexes=ti.map_index) is None:
            ti.xcom_push(key="return_value", value=None)
    return result
