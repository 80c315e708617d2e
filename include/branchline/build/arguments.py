"""Turns a `with` into Python values for an operator, a notifier or any other object.

A template that needs the run is passed on as its own text. That stand-in is known by its identity
when Airflow comes to render the field, and so is every text that must be left alone.
"""

from collections.abc import Callable, Collection
from typing import Any

from branchline.build.convert import converted, imported, is_wanted_as_text, refuse_type
from branchline.build.signatures import ANYTHING, Wanted, signature_of
from branchline.build.site import Site
from branchline.expressions.evaluate import ExpressionError, as_text, evaluate
from branchline.expressions.syntax import Template, as_template
from branchline.findings import ConfigError, Finding, did_you_mean
from branchline.runtime.scope import Scope
from branchline.spec.base import code_in
from branchline.spec.constants import run_time_name
from branchline.spec.objects import is_instance
from branchline.spec.scalars import as_data, as_list

Late = Callable[[Scope], Any]


class Arguments:
    def __init__(self, scope: Scope | None = None) -> None:
        self.scope = scope
        self.late: dict[int, tuple[Any, Late]] = {}
        """Each stand-in, and how to get its value in a run."""
        self.final: dict[int, str] = {}
        """The texts that are values already."""

    def keywords(self, target: Any, site: Site, templated: Collection[str] = ()) -> dict[str, Any]:
        """The mapping at `site`, for `target`. Only the `templated` keys may wait for a run."""
        signature, written = signature_of(target), site.written or {}
        if not isinstance(written, dict):
            site.refuse("bad-argument", "`with` takes a mapping")
        values, findings = {}, list[Finding]()
        for name, raw in written.items():
            try:
                if name not in signature.keywords and not signature.is_open:
                    hint = did_you_mean(name, signature.keywords)
                    message = f"`{target.__name__}` has no argument `{name}`{hint}"
                    site.at(name).refuse("bad-argument", message, key=True)
                wanted = signature.keywords.get(name, ANYTHING)
                values[name] = self.value(raw, wanted, site.at(name), can_wait=name in templated)
            except ConfigError as error:
                findings += error.findings
        if findings:
            raise ConfigError(findings)
        return values

    def instance(self, site: Site, *, can_wait: bool = False) -> Any:
        """The object that the `uses`, `with` and `args` at `site` describe."""
        written = site.written
        target = imported(str(written["uses"]), site.at("uses"))
        if not callable(target):
            site.at("uses").refuse("bad-import", f"`{written['uses']}` is not a class or function")
        types = dict(enumerate(signature_of(target).positional))
        listed = () if written.get("args") is None else as_list(written["args"])
        args = [
            self.value(raw, types.get(n, ANYTHING), site.at("args", n), can_wait=can_wait)
            for n, raw in enumerate(listed)
        ]
        templated = (written.get("with") or ()) if can_wait else ()
        keywords = self.keywords(target, site.at("with"), templated)
        return constructed(target, site, *args, **keywords)

    def value(self, raw: Any, wanted: Wanted, site: Site, *, can_wait: bool = False) -> Any:
        if isinstance(raw, str) and isinstance(template := as_template(raw), Template):
            return self._template(template, wanted, site, can_wait)
        if is_instance(raw):
            built = self.instance(site, can_wait=can_wait)
            is_late = code_in(as_data(raw, templated=True), ())
            return self._later(built, raw, wanted, site) if is_late else built
        if not isinstance(raw, dict | list):
            return self._final(converted(raw, wanted, site, may_import=True))
        if wanted.is_closed and ("dict" if isinstance(raw, dict) else "list") not in wanted.names:
            refuse_type("a mapping" if isinstance(raw, dict) else "a list", wanted, site)

        of_items = wanted.inside(raw)

        def inner(step: str | int, item: Any, kind: Wanted = of_items) -> Any:
            return self.value(item, kind, site.at(step), can_wait=can_wait)

        if isinstance(raw, list):
            return [inner(index, item) for index, item in enumerate(raw)]
        return {inner(key, key, _TEXT): inner(key, item) for key, item in raw.items()}

    def _template(self, template: Template, wanted: Wanted, site: Site, can_wait: bool) -> Any:
        if self.scope:
            return self._data(self.scope.render(template), wanted, site)
        if (name := run_time_name(template)) is None:
            try:
                return self._data(evaluate(template, site.setting.constants), wanted, site)
            except ExpressionError as error:
                site.refuse("bad-expression", str(error))
        if not can_wait:
            message = (
                f"this is not a templated field: it is set when the DAG is parsed, so it can read "
                f"`vars` and `matrix`, but not `{name}`"
            )
            site.refuse("early-template", message)
        return self._later(str(template), template, wanted, site)

    def _later(self, stand_in: Any, raw: Any, wanted: Wanted, site: Site) -> Any:
        def resolve(scope: Scope) -> Any:
            now = Arguments(scope)
            now.final = self.final
            return now.value(raw, wanted, site)

        self.late[id(stand_in)] = stand_in, resolve
        return stand_in

    def _data(self, value: Any, wanted: Wanted, site: Site) -> Any:
        """What a template gave. It is converted, but it names no template, object or import."""
        if is_wanted_as_text(value, wanted):
            return self._final(as_text(value))
        if isinstance(value, list):
            return [self._data(item, wanted.inside(value), site) for item in value]
        if isinstance(value, dict):
            return {
                self._final(k): self._data(item, wanted.inside(value), site)
                for k, item in value.items()
            }
        return self._final(converted(value, wanted, site, may_import=self.scope is None))

    def _final(self, value: Any) -> Any:
        if isinstance(value, str):
            self.final[id(value)] = value
        return value


_TEXT = Wanted(frozenset({"str"}))


def constructed(target: Any, site: Site, /, *args: Any, **keywords: Any) -> Any:
    try:
        return target(*args, **keywords)
    except Exception as error:
        name = getattr(target, "__name__", target)
        site.at("uses").refuse("bad-argument", f"`{name}` refuses its arguments: {error}")
