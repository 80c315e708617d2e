"""Callbacks and hooks. A function is imported only when it is called."""

from collections.abc import Callable, Sequence
from typing import Any

from branchline.build.arguments import Arguments, constructed
from branchline.build.convert import imported
from branchline.build.rendering import refuse_template_files, with_own_rendering
from branchline.build.site import Site
from branchline.expressions.evaluate import render
from branchline.runtime.functions import call_plainly, import_function
from branchline.runtime.items import scope_for
from branchline.runtime.setting import Setting
from branchline.spec.objects import Call


def callbacks(calls: Sequence[Call], site: Site) -> list[Callable[..., Any]]:
    return [
        function(call.python, site.setting, call.with_)
        if call.python
        else _notifier(call, site.at(n))
        for n, call in enumerate(calls)
    ]


def function(path: str, setting: Setting, keywords: Any = None) -> Callable[..., Any]:
    def callback(context: Any, *args: Any) -> Any:
        # A DAG's callback has no `ti` if the run has no tasks.
        names = scope_for(setting, context).names if "ti" in context else setting.constants
        return call_plainly(import_function(path), context, *args, **render(keywords or {}, names))

    return callback


def notifier_class(call: Call, site: Site) -> Any:
    target = imported(str(call.uses), site.at("uses"))
    if not isinstance(target, type) or not hasattr(target, "notify"):
        message = f"`{call.uses}` is not a notifier; name a function with `python`"
        site.at("uses").refuse("bad-import", message)
    refuse_template_files(target, site.at("with"))
    return target


def _notifier(call: Call, site: Site) -> Callable[..., Any]:
    target, arguments = notifier_class(call, site), Arguments()
    keywords = arguments.keywords(target, site.at("with"), target.template_fields)
    constructed(target, site, **keywords)
    setting = site.setting

    def notify(context: Any) -> None:
        # A new one each time: a notifier overwrites its own templates, and writes to the context.
        with_own_rendering(target, arguments, setting)(**keywords)(dict(context))

    return notify
