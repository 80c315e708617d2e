"""The JSON Schema of a model, as an editor must see the YAML: with shorthands and loose scalars."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from branchline.spec.base import Model, Shorthand
from branchline.spec.constants import FILE_KEY
from branchline.spec.descriptions import descriptions
from branchline.spec.params import as_param_fields
from branchline.spec.scalars import as_list

_SCALARS = ["string", "number", "boolean"]
_BOOLEAN_WORD = "^([Tt]rue|TRUE|[Ff]alse|FALSE|[Yy]es|YES|[Nn]o|NO|[Oo]n|ON|[Oo]ff|OFF)$"
_NUMBER = r"^-?[0-9.]+$"
_FROM_MATRIX = r"\{\{"
_TEXT = {"type": [*_SCALARS, "object"], "required": [FILE_KEY]}


def json_schema(model: type[Model], title: str) -> dict[str, Any]:
    schema = model.model_json_schema(schema_generator=_Generator)
    anchors = {"^x-": {"description": "A place to put anchors. It is not read."}}
    header = {"$schema": "http://json-schema.org/draft-07/schema#", "title": title}
    return header | schema | header | {"patternProperties": anchors}


class _Generator(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def model_schema(self, schema: Any) -> JsonSchemaValue:
        described = super().model_schema(schema)
        described.pop("required", None)  # Any key may be inherited.
        if "description" in described:
            described["description"] = " ".join(described["description"].split())
        for key, text in descriptions(schema["cls"]).items():
            described["properties"][key]["description"] = text
        return described

    def default_schema(self, schema: Any) -> JsonSchemaValue:
        # `null` removes an inherited value, so every key with a default may have it.
        inner = self.generate_inner(schema["schema"])
        default = schema.get("default")
        shown = {"default": default} if isinstance(default, str | int | float) else {}
        return self._either(inner, {"type": "null"}) | shown if inner else shown

    def str_schema(self, schema: Any) -> JsonSchemaValue:
        return super().str_schema(schema) | _TEXT

    def bool_schema(self, schema: Any) -> JsonSchemaValue:
        return self._or_text(super().bool_schema(schema), _BOOLEAN_WORD)

    def int_schema(self, schema: Any) -> JsonSchemaValue:
        return self._or_text(super().int_schema(schema), _NUMBER)

    def float_schema(self, schema: Any) -> JsonSchemaValue:
        return self._or_text(super().float_schema(schema), _NUMBER)

    def literal_schema(self, schema: Any) -> JsonSchemaValue:
        words = schema["expected"]
        lower_case = [word.lower() for word in words if word.isupper()]  # `method: get`
        allowed = [*words, *lower_case, *([None] if "null" in words else [])]
        return self._either({"enum": allowed}, {"type": "string", "pattern": _FROM_MATRIX})

    def tagged_union_schema(self, schema: Any) -> JsonSchemaValue:
        return self._either(*map(self.generate_inner, schema["choices"].values()))

    def function_before_schema(self, schema: Any) -> JsonSchemaValue:
        inner, function = super().function_before_schema(schema), schema["function"]["function"]
        if function is as_list:
            return self._either(inner, inner["items"]) if inner.get("items") else {}
        if isinstance(function, Shorthand):
            return self._either(inner, _TEXT)
        if function is as_param_fields:
            fields = [{"required": [key]} for key in ("default", "type", "enum", "const")]
            return self._either(inner, {"not": {"type": "object", "anyOf": fields}})
        if "$ref" in inner and _takes_null(function):
            return self._either(inner, {"type": "null"})
        return inner

    def _or_text(self, schema: JsonSchemaValue, pattern: str) -> JsonSchemaValue:
        return self._either(schema, {"type": "string", "pattern": f"{pattern}|{_FROM_MATRIX}"})

    def _either(self, *schemas: JsonSchemaValue) -> JsonSchemaValue:
        return self.get_union_of_schemas(list(schemas))


def _takes_null(function: Any) -> bool:
    try:
        return function(None) is not None
    except (TypeError, ValueError):
        return False
