"""The `uses` kind: any operator."""

from typing import Any

from airflow.sdk import BaseOperator

from branchline.build.arguments import Arguments, constructed
from branchline.build.convert import imported
from branchline.build.foreign_branch import check_targets, with_own_routes
from branchline.build.rendering import named_like, refuse_template_files, with_own_rendering
from branchline.build.signatures import signature_of
from branchline.build.site import Site
from branchline.build.step import StepBuilder
from branchline.runtime.items import scope_for
from branchline.runtime.setting import Setting
from branchline.spec.hints import other_name
from branchline.spec.task import Task


def build(builder: StepBuilder) -> Any:
    spec, site, arguments = builder.task.spec, builder.site, Arguments()
    assert spec.uses is not None
    operator = _operator_class(spec.uses.operator, site)
    _refuse_task_options(site.at("with"))
    refuse_template_files(operator, site.at("with"))
    keywords = arguments.keywords(operator, site.at("with"), operator.template_fields)
    check_targets(operator, keywords, builder.task, site)
    if keywords.get("start_from_trigger") and (arguments.late or spec.targets):
        message = "the task would start without a worker, so it cannot have templates or `targets`"
        site.at("with", "start_from_trigger").refuse("bad-argument", message, key=True)
    if arguments.late or _airflow_would_change(arguments, operator):
        operator = with_own_rendering(operator, arguments, builder.setting)
    if spec.targets:
        operator = with_own_routes(operator, builder.step, builder.setting)
    if not builder.is_mapped:
        return constructed(operator, site, **builder.arguments() | keywords)
    constructed(operator, site, task_id="trial", **keywords)  # `partial` checks only the names.
    plain = {name: value for name, value in keywords.items() if _is_plain(value)}
    operator = _for_each_item(operator, keywords, builder.setting)
    return builder.expanded(operator.partial(**builder.arguments() | plain))


def _operator_class(path: str, site: Site) -> Any:
    operator = imported(path, site.at("uses"))
    if not isinstance(operator, type) or not issubclass(operator, BaseOperator):
        hint = "; call a function with `python`" if callable(operator) else ""
        site.at("uses").refuse("bad-import", f"`{path}` is not an operator{hint}")
    return operator


def _refuse_task_options(site: Site) -> None:
    """The plan has to see them. `params` is also how some operators take a form's fields."""
    for name in site.written or ():
        if name in signature_of(BaseOperator).keywords and name != "params":
            reason = other_name(Task, name) or "write it beside `uses`"
            site.at(name).refuse("misplaced-key", f"`{name}` is not for `with`: {reason}", key=True)


def _airflow_would_change(arguments: Arguments, operator: Any) -> bool:
    suffixes = (*operator.template_ext, "\n")
    return any("{" in text or text.endswith(suffixes) for text in arguments.final.values())


def _is_plain(value: Any) -> bool:
    if isinstance(value, dict | list):
        return all(map(_is_plain, value.values() if isinstance(value, dict) else value))
    return value is None or isinstance(value, str | int | float)


def _for_each_item(base: Any, keywords: dict[str, Any], setting: Setting) -> Any:
    class ForEachItem(base):  # type: ignore[misc]
        # Objects come in here: in `partial`, they would give the DAG a new version at each parse.
        def __init__(self, **options: Any) -> None:
            super().__init__(**keywords | options)

        def pre_execute(self, context: Any) -> None:
            scope_for(setting, context)
            super().pre_execute(context)

    return named_like(ForEachItem, base)
