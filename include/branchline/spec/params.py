"""A DAG's params."""

import json
import re
from difflib import get_close_matches
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, NonNegativeInt, model_validator

from branchline.source.tree import NUMBER, Unquoted
from branchline.spec.base import Mistake, Model, shown
from branchline.spec.scalars import Constant, OneOrMore, Text, as_data

JsonType = Literal["string", "integer", "number", "boolean", "array", "object", "null"]

BOOLEAN_WORDS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_TYPES: dict[type, str] = {
    str: "string",
    bool: "boolean",
    int: "integer",
    float: "number",
    list: "array",
    dict: "object",
    type(None): "null",
}
_FORM_KEYS = {"default", "description", "description_md", "title", "section", "values_display"}


def _number(value: Any) -> Any:
    if isinstance(value, str) and NUMBER.fullmatch(value):
        return Unquoted(value).value
    raise Mistake(f"{shown(value)} is not a number", "bad-param")


Number = Annotated[int | float, BeforeValidator(_number)]


class Param(Model):
    """The fields of Airflow's `Param`. A plain value stands for `{default: value}`."""

    default: Constant = None
    """The value when a run gives none. Without it, each run must give one."""
    type: OneOrMore[JsonType] | None = None
    """The JSON type, or a list of them."""
    enum: list[Constant] | None = Field(None, min_length=1)
    """The only values allowed."""
    const: Constant = None
    """The only value allowed. The trigger form hides the field."""
    examples: list[Constant] | None = None
    """Values that the trigger form offers, without refusing others."""
    values_display: dict[Text, Text] | None = None
    """For each value in `enum` or `examples`, its label in the trigger form."""
    title: Text | None = None
    """The label in the trigger form."""
    description: Text | None = None
    """Shown in the trigger form."""
    description_md: Text | None = None
    """Shown in the trigger form, as Markdown."""
    section: Text | None = None
    """The heading that the field goes under in the trigger form."""
    format: Text | None = None
    """The kind of text: `date`, `date-time`, `time`, `multiline`, or another JSON Schema format."""
    pattern: Text | None = None
    """A regular expression that text must match."""
    min_length: NonNegativeInt | None = Field(None, alias="minLength")
    """The fewest characters."""
    max_length: NonNegativeInt | None = Field(None, alias="maxLength")
    """The most characters."""
    minimum: Number | None = None
    """The lowest number allowed."""
    maximum: Number | None = None
    """The highest number allowed."""
    exclusive_minimum: Number | None = Field(None, alias="exclusiveMinimum")
    """A number must be above this."""
    exclusive_maximum: Number | None = Field(None, alias="exclusiveMaximum")
    """A number must be below this."""
    multiple_of: Number | None = Field(None, alias="multipleOf")
    """A number must be a multiple of this."""
    items: dict[Text, Constant] | None = None
    """The JSON Schema of each item of an array."""
    min_items: NonNegativeInt | None = Field(None, alias="minItems")
    """The fewest items."""
    max_items: NonNegativeInt | None = Field(None, alias="maxItems")
    """The most items."""
    unique_items: bool | None = Field(None, alias="uniqueItems")
    """Whether an item may appear only once."""
    properties: dict[Text, Constant] | None = None
    """The JSON Schema of each key of an object."""
    required: list[Text] | None = None
    """The keys that an object must have."""
    schema_: dict[Text, Constant] | None = None
    """Any other JSON Schema keywords, such as `anyOf`."""

    @model_validator(mode="after")
    def _default_fits(self) -> Self:
        rules = self.rules()
        if not rules.keys() <= {"type", "enum", "examples"}:
            _check_rules(rules)
        # Airflow takes a null default that does not fit to mean that each run must give a value.
        if self.default is not None and (problem := self.misfit(self.default)):
            raise Mistake(f"the default {problem}", "bad-param", at="default")
        return self

    @property
    def has_default(self) -> bool:
        return "default" in self.model_fields_set

    def arguments(self) -> dict[str, Any]:
        """The keyword arguments of Airflow's `Param`."""
        fields = Param.model_fields
        arguments = {fields[name].alias or name: value for name, value in self.written().items()}
        if self.type:
            arguments["type"] = self.type[0] if len(self.type) == 1 else list(self.type)
        if self.has_default:
            arguments["default"] = self.default
        others: dict[str, Any] = arguments.pop("schema", {})
        return others | arguments

    def rules(self) -> dict[str, Any]:
        """The JSON Schema that a value must fit."""
        return {key: value for key, value in self.arguments().items() if key not in _FORM_KEYS}

    def misfit(self, value: Any) -> str | None:
        """Why Airflow would refuse `value`, if it would."""
        if self.type and not _has_type(value, self.type):
            return f"{_show(value)} is not of type {' or '.join(self.type)}"
        if self.enum and (value, value is True or value is False) not in [
            (each, each is True or each is False) for each in self.enum
        ]:
            return f"{_show(value)} is not one of {_show(self.enum)}"
        rules = self.rules()
        return None if rules.keys() <= {"type", "enum", "examples"} else _misfit(value, rules)


def typed(value: Any, rules: Any) -> Any:
    """A value from YAML, read by its JSON Schema's type: as a `string`, `1.10` stays "1.10"."""
    if not isinstance(rules, dict):
        return as_data(value)
    if isinstance(value, list):
        return [typed(item, rules.get("items")) for item in value]
    if isinstance(value, dict):
        known = rules["properties"] if isinstance(rules.get("properties"), dict) else {}
        return {key: typed(item, known.get(key)) for key, item in value.items()}
    types = _types(rules)
    if not isinstance(value, str) or not types or _has_type(as_data(value), types):
        return as_data(value)
    if "string" in types:
        return str(value)
    if "boolean" in types and value.lower() in BOOLEAN_WORDS:
        return BOOLEAN_WORDS[value.lower()]
    return Unquoted(value).value if NUMBER.fullmatch(value) else as_data(value)


def _types(rules: dict[str, Any]) -> list[Any]:
    written = rules.get("type")
    if isinstance(written, list | tuple):
        return ["null" if name is None else name for name in written]
    return [written] if written else []


def _has_type(value: Any, types: Any) -> bool:
    name = _TYPES.get(type(value))
    if name == "number" and value.is_integer():
        name = "integer"
    return name in types or (name == "integer" and "number" in types)


def _show(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)[:200]


# jsonschema is slow to import, and `type` and `enum`, which most params stop at, do not need it.
def _check_rules(rules: dict[str, Any]) -> None:
    import jsonschema

    try:
        jsonschema.validators.validator_for(rules).check_schema(rules)
    except jsonschema.SchemaError as error:
        key = str(error.path[0]) if error.path else None
        raise Mistake(f"not a valid JSON Schema: {error.message}", "bad-param", at=key) from None


def _misfit(value: Any, rules: dict[str, Any]) -> str | None:
    import jsonschema
    from referencing import Registry
    from referencing.exceptions import Unresolvable

    try:
        # With a registry of its own, it fetches no `$ref`.
        checker = jsonschema.FormatChecker()
        jsonschema.validate(value, rules, format_checker=checker, registry=Registry())
    except jsonschema.ValidationError as error:
        return f"does not fit: {error.message}"
    except (Unresolvable, RecursionError, re.error):
        return "cannot be checked: the schema has a `$ref` or a pattern that cannot be followed"
    return None


def as_param_fields(value: Any) -> Any:
    if not isinstance(value, dict) or not _holds_fields(value):
        return {"default": value}
    fields = dict(value)
    if isinstance(value.get("type"), list):
        fields["type"] = _types(value)
    for key in fields.keys() & {"default", "const"}:
        fields[key] = typed(value[key], value)
    for key in fields.keys() & {"enum", "examples"}:
        if isinstance(value[key], list):
            fields[key] = [typed(item, value) for item in value[key]]
    return fields


def _holds_fields(mapping: dict[str, Any]) -> bool:
    """Whether a mapping is a param's fields, perhaps misspelt, rather than its default."""
    if not mapping.keys().isdisjoint({"default", "type", "enum", "const"}):
        return True
    if mapping and mapping.keys() <= _FORM_KEYS:
        return True
    return bool(get_close_matches("default", mapping, cutoff=0.85))


Params = dict[str, Annotated[Param, BeforeValidator(as_param_fields)]]
