"""The docstrings under the models' fields, for the JSON Schema and the reference.

pydantic can read them itself, but it would parse the source of every model at each import.
"""

import ast
import inspect
from functools import cache
from itertools import pairwise
from textwrap import dedent

from branchline.spec.base import Model


@cache
def descriptions(model: type[Model]) -> dict[str, str]:
    """Each key's description on one line, by the name that a config gives the key."""
    written: dict[str, str] = {}
    for owner in reversed(model.__mro__):
        if issubclass(owner, Model):
            written |= _attribute_docstrings(owner)
    return {
        field.alias or name: " ".join(text.split())
        for name, field in model.model_fields.items()
        if (text := written.get(name) or field.description)
    }


def _attribute_docstrings(owner: type) -> dict[str, str]:
    (definition,) = ast.parse(dedent(inspect.getsource(owner))).body
    assert isinstance(definition, ast.ClassDef)
    found = {}
    for pair in pairwise(definition.body):
        match pair:
            case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(ast.Constant(str(text))):
                found[name] = text
    return found
