"""Gives each task what it inherits: `defaults` < its groups < its templates < its own keys."""

from collections.abc import Iterator

from branchline.findings import ConfigError, Finding, did_you_mean
from branchline.source.limits import MAX_TASKS
from branchline.source.merge import merge
from branchline.source.tree import KeyPath, Map, locate
from branchline.spec.constants import FILE_KEY
from branchline.spec.dag import SECTIONS
from branchline.spec.options import CALLBACKS, FunctionOptions, TaskOptions

_OPTIONS = frozenset(TaskOptions.model_fields)
_FUNCTION_OPTIONS = frozenset(FunctionOptions.model_fields)
_KINDS_WITH_DEFAULTS = frozenset({"http", "bash", "sql"})
# Each of these names one thing. Two of them do not add up to a third.
_REPLACED_WHOLE = CALLBACKS | {"inlets", "outlets", "retry_policy"}
MAX_TEMPLATE_DEPTH = 50


def with_inheritance(tree: Map, findings: list[Finding]) -> Map:
    """The tree with nothing left to inherit, and so without `templates`.

    Raises `ConfigError` if it grows past the limit on tasks.
    """
    tree = tree.copy()
    templates, defaults = _section(tree, "templates"), _section(tree, "defaults")
    if all(isinstance(template, Map | None) for template in templates.values()) and templates:
        del tree["templates"]
    if kinds := {key for key in _KINDS_WITH_DEFAULTS if isinstance(defaults.get(key), Map)}:
        tree["defaults"] = _only(defaults, defaults.keys() - kinds)
    # Any other key is reported once, under `defaults`, and not again on each task.
    heritage = _Heritage(templates, _only(defaults, kinds | _FUNCTION_OPTIONS), findings)
    for section in SECTIONS:
        if isinstance(tree.get(section), Map):
            tree[section] = heritage.tasks(tree[section], _only(defaults, _OPTIONS), ())
    return tree


def _section(tree: Map, key: str) -> Map:
    value = tree.get(key)
    return value if isinstance(value, Map) else Map(tree.mark)


def _only(entries: Map, keys: frozenset[str] | set[str]) -> Map:
    chosen = Map(entries.mark)
    for key, value in entries.items():
        if key in keys:
            chosen.take(key, entries, value)
    return chosen


class _Heritage:
    def __init__(self, templates: Map, by_kind: Map, findings: list[Finding]) -> None:
        self.templates = templates
        self.by_kind = by_kind
        self.findings = findings
        self.count = 0

    def tasks(self, tasks: Map, defaults: Map, within: tuple[str, ...]) -> Map:
        """`within` has the templates that the groups around these tasks came from."""
        tasks = tasks.copy()
        for name, task in tasks.items():
            self.count += 1
            if self.count > MAX_TASKS and within:  # Groups from templates can multiply.
                message = f"a DAG has at most {MAX_TASKS:,} tasks"
                raise ConfigError([Finding(locate(tasks, (name,), key=True), "limit", message)])
            if isinstance(task, Map | None):
                tasks[name] = defaults if task is None else self._task(task, defaults, within)
        return tasks

    def _task(self, own: Map, defaults: Map, within: tuple[str, ...]) -> Map:
        used: dict[str, Map] = {}
        if "extends" in own:
            self._collect(own, within, used)
        layers = [*used.values(), own]
        if self.by_kind:
            layers.insert(0, self._for_kind(layers))
        task = defaults
        for layer in layers:
            task = _merge_task(task, layer) if task else layer
        group = task.get("group")
        if isinstance(group, Map) and isinstance(group.get("tasks"), Map):
            task, group = task.copy(), group.copy()
            task["group"] = group
            gave_tasks = [name for name, template in used.items() if "group" in template]
            inner = _only(task, _OPTIONS)
            group["tasks"] = self.tasks(group["tasks"], inner, (*within, *gave_tasks))
        return task

    def _for_kind(self, layers: list[Map]) -> Map:
        keys = {key for layer in layers for key in layer} & _KINDS_WITH_DEFAULTS
        for layer in layers:
            keys -= {key for key in keys if key in layer and layer[key] is None}
            if any(isinstance(each, Map) and "python" in each for each in _function_holders(layer)):
                keys |= _FUNCTION_OPTIONS
        return _only(self.by_kind, keys)

    def _collect(self, child: Map, trail: tuple[str, ...], used: dict[str, Map]) -> None:
        """Add the templates behind `child` to `used`: each once, after those that it extends."""
        listed = child.get("extends") or []
        for index, name in enumerate(listed if isinstance(listed, list) else [listed]):
            if not isinstance(name, str) or name in used:
                continue
            if name not in self.templates:
                message = f"there is no template `{name}`{did_you_mean(name, self.templates)}"
                self._report(child, ("extends", index), "unknown-template", message)
            elif name in trail:
                cycle = " -> ".join((*trail[trail.index(name) :], name))
                self._report(
                    child, ("extends", index), "cycle", f"a template extends itself: {cycle}"
                )
            elif len(trail) >= MAX_TEMPLATE_DEPTH:
                message = f"templates are nested more than {MAX_TEMPLATE_DEPTH} deep"
                self._report(child, ("extends", index), "limit", message)
            elif isinstance(template := self.templates[name], Map):
                self._collect(template, (*trail, name), used)
                used[name] = template

    def _report(self, tree: Map, path: KeyPath, code: str, message: str) -> None:
        self.findings.append(Finding(locate(tree, path), code, message))


def _function_holders(task: Map) -> Iterator[object]:
    yield from (task, task.get("branch"), task.get("short_circuit"))


def _merge_task(base: Map, override: Map) -> Map:
    if "bash" in base and override.get("bash") is not None:
        base, override = _with_command_key(base), _with_command_key(override)
    merged = merge(base, override)
    for key in _REPLACED_WHOLE.intersection(override):
        if override[key] is not None:
            merged[key] = override[key]
    return merged


def _with_command_key(task: Map) -> Map:
    """`bash: date` as `bash: {command: date}`, so that it keeps an inherited `env`."""
    command = task["bash"]
    if command is None or (isinstance(command, Map) and FILE_KEY not in command):
        return task
    task, bash = task.copy(), Map(task.marks["bash"][1])
    bash["command"], bash.marks["command"] = command, task.marks["bash"]
    task["bash"] = bash
    return task
