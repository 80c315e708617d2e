"""Assets: what tasks read and update, and what a schedule waits for."""

from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from branchline.spec.base import Mistake, Model, shorthand
from branchline.spec.objects import Instance
from branchline.spec.scalars import Constant, ForeignText, OneOrMore, Text

_FIELDS = frozenset({"name", "uri", "group", "extra", "watchers"})


class Asset(Model):
    """An asset, or in a schedule a condition on assets. A name or URI alone is enough."""

    name: ForeignText | None = None
    """Its name. By default, its URI."""
    uri: ForeignText | None = None
    """Its URI. By default, its name."""
    group: Text | None = None
    """The group that the UI lists it under."""
    extra: dict[str, Constant] | None = None
    """Anything else to record about it."""
    watchers: OneOrMore[Instance] | None = None
    """`AssetWatcher` objects, which update it from outside events."""
    ref: ForeignText | None = None
    """Instead: the name of an asset that is described in another DAG."""
    alias: ForeignText | None = None
    """Instead: the name of an asset alias."""
    all: "Assets | None" = Field(None, min_length=1)
    """Instead, in a schedule: wait until each of these has been updated."""
    any: "Assets | None" = Field(None, min_length=1)
    """Instead, in a schedule: wait until one of these has been updated."""

    @model_validator(mode="after")
    def _has_one_form(self) -> Self:
        keys = self.written().keys()
        is_described = keys <= _FIELDS and (self.name or self.uri)
        if not is_described and (len(keys) != 1 or keys & _FIELDS):
            message = (
                "an asset has a `name` or a `uri`, or just one of `ref`, `alias`, `all`, `any`"
            )
            raise Mistake(message)
        return self


def _not_a_condition(asset: Asset) -> Asset:
    if asset.all or asset.any:
        raise Mistake("`all` and `any` are for a schedule; here, list the assets")
    return asset


_Named = Annotated[Asset, shorthand("name")]
Assets = OneOrMore[_Named]
TaskAssets = OneOrMore[Annotated[_Named, AfterValidator(_not_a_condition)]]
