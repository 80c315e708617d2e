"""Makes an operator or a notifier render a config's templates in Branchline's language, once."""

import copy
import re
from typing import Any

from branchline.build.arguments import Arguments
from branchline.build.site import Site
from branchline.runtime.items import scope_for
from branchline.runtime.scope import Scope
from branchline.runtime.setting import Setting

_PATH = re.compile(r"[\w./-]{1,200}")


def named_like(subclass: Any, base: Any) -> Any:
    """Airflow finds an operator's type, and plugins' links for it, by these names."""
    for name in ("__name__", "__qualname__", "__module__", "__doc__"):
        setattr(subclass, name, getattr(base, name))
    return subclass


def with_own_rendering(base: Any, arguments: Arguments, setting: Setting) -> Any:
    class Rendering(base):  # type: ignore[misc]
        def resolve_template_files(self) -> None:
            self.prepare_template()  # A config's text is never a file's name.

        def render_template(self, content: Any, context: Any, *args: Any, **options: Any) -> Any:
            if id(content) in arguments.final:
                return content
            if late := arguments.late.get(id(content)):
                return late[1](_scope(self, setting, context))
            if type(content) is dict:
                content = {
                    self.render_template(key, context) if id(key) in arguments.late else key: item
                    for key, item in content.items()
                }
            elif isinstance(content, str) and "{" in content and "ti" in context:
                # The class made this text itself, perhaps from one of the config's templates.
                context = _scope(self, setting, context).names
            elif hasattr(content, "__dict__"):
                content = copy.copy(content)  # Airflow renders it in place, and tests reuse a DAG.
            return super().render_template(content, context, *args, **options)

    return named_like(Rendering, base)


def _scope(owner: Any, setting: Setting, context: Any) -> Scope:
    scope: Scope | None = vars(owner).get("_branchline_scope")
    if scope is None or scope.context is not context:
        scope = vars(owner)["_branchline_scope"] = scope_for(setting, context)
    return scope


def refuse_template_files(target: Any, site: Site) -> None:
    """Airflow would read such a file, but what it reads could not be checked or waited for."""
    for name, text in (site.written or {}).items():
        is_file_name = isinstance(text, str) and text.endswith(tuple(target.template_ext))
        if name in target.template_fields and is_file_name and _PATH.fullmatch(text):
            repo = site.setting.repo
            beside = (repo / site.at(name).position().file).parent
            if any((folder / text).is_file() for folder in (beside, repo / "dags")):
                message = f"for the file's text, write `{{$file: {text}}}`"
                site.at(name).refuse(
                    "bad-argument", f"{message}; for its name, `{{{{ '{text}' }}}}`"
                )
