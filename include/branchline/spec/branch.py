"""The kinds that decide what runs next: `branch` and `short_circuit`."""

from typing import Literal, NamedTuple, Self

from pydantic import Field, model_validator

from branchline.source.tree import KeyPath
from branchline.spec.base import Kind, Mistake, Model
from branchline.spec.python import FUNCTION_KEYS
from branchline.spec.scalars import Expr, ImportPath, OneOrMore, Text

Targets = OneOrMore[Text]

# For each form of a branch: the keys that it needs, and those that it may have.
_FORMS = {
    "switch": ({"cases"}, {"default"}),
    "if": ({"then"}, {"else"}),
    "rules": (set(), {"match", "default"}),
    "python": ({"targets"}, set()),
}


class Arm(NamedTuple):
    """One outcome as written: its label, the names that it leads to, and its place in the task."""

    label: str
    targets: tuple[str, ...]
    path: KeyPath


def arms_for(targets: tuple[str, ...], path: KeyPath) -> list[Arm]:
    """The arms of a branch that is given `targets` and picks among them in code."""
    return [Arm(name, (name,), (*path, index)) for index, name in enumerate(targets)]


class Rule(Model):
    """A condition and where it leads."""

    if_: Expr
    """The condition."""
    then: Targets
    """What runs when it is true."""


class Branch(Kind):
    """Choose what runs next. Its result is the label that matched, or a list of them."""

    switch: Expr | None = None
    """The value to look up in `cases`."""
    cases: dict[Text, Targets] | None = Field(None, min_length=1)
    """For each label, what runs when the value matches it."""
    if_: Expr | None = None
    """The condition of a two-way branch."""
    then: Targets | None = None
    """What runs when `if` is true."""
    else_: Targets | None = None
    """What runs when `if` is false. Nothing, by default."""
    rules: tuple[Rule, ...] | None = Field(None, min_length=1)
    """Conditions, tried in order."""
    match: Literal["first", "all"] | None = None
    """Whether the first true rule is followed (the default) or all of them."""
    default: Targets | None = None
    """What runs when no case or rule matches. Without it, the branch fails."""
    python: ImportPath | None = None
    """A function that returns a name from `targets`, a list of them, or `None`."""
    targets: Targets | None = Field(None, min_length=1)
    """What the function may choose."""

    takes = FUNCTION_KEYS

    @model_validator(mode="after")
    def _has_one_form(self) -> Self:
        keys = {name.removesuffix("_") for name in self.written()}
        forms = [form for form in _FORMS if form in keys]
        if len(forms) != 1:
            message = "a branch has exactly one of `switch`, `if`, `rules` and `python`"
            raise Mistake(message, "bad-branch", at=forms[-1] if forms else None)
        form = forms[0]
        required, optional = _FORMS[form]
        for key in sorted(keys - required - optional - {form}):
            allowed = ", ".join(f"`{name}`" for name in sorted(required | optional))
            message = f"`{key}` does not go with `{form}`, which takes {allowed}"
            raise Mistake(message, "bad-branch", at=key)
        for key in required - keys:
            raise Mistake(f"a branch with `{form}` needs `{key}`", "bad-branch", at=form)
        return self

    @property
    def can_skip_itself(self) -> bool:
        return self.python is not None

    @property
    def chooses_several(self) -> bool:
        return self.match == "all" or self.python is not None

    def arms(self) -> list[Arm]:
        """The outcomes, in the order written, with the default last."""
        if self.targets:
            return arms_for(self.targets, ("branch", "targets"))
        if self.if_ is not None:
            otherwise = ("branch", "if" if self.else_ is None else "else")
            return [
                Arm("true", self.then or (), ("branch", "then")),
                Arm("false", self.else_ or (), otherwise),
            ]
        cases, rules = (self.cases or {}).items(), enumerate(self.rules or ())
        arms = [Arm(label, targets, ("branch", "cases", label)) for label, targets in cases]
        arms += [Arm(str(rule.if_), rule.then, ("branch", "rules", n, "then")) for n, rule in rules]
        if self.default is not None:
            arms.append(Arm("default", self.default, ("branch", "default")))
        return arms


class ShortCircuit(Kind):
    """A gate: when its condition is false, what needs it is skipped."""

    if_: Expr | None = None
    """The condition. It may be written directly after `short_circuit:`."""
    python: ImportPath | None = None
    """A function that gives the condition."""

    takes = FUNCTION_KEYS | {"ignore_downstream_trigger_rules"}

    @model_validator(mode="after")
    def _has_one_form(self) -> Self:
        if (self.if_ is None) == (self.python is None):
            raise Mistake("`short_circuit` takes a condition, or `{python: function}`")
        return self

    @property
    def can_skip_itself(self) -> bool:
        return self.python is not None
