"""Assets and conditions on them."""

from collections.abc import Sequence
from typing import Any

from airflow import sdk

from branchline.build.arguments import Arguments
from branchline.build.site import Site
from branchline.spec.assets import Asset


def assets(listed: Sequence[Asset], site: Site) -> list[Any]:
    return [_asset(asset, site.at(index)) for index, asset in enumerate(listed)]


def _asset(asset: Asset, site: Site) -> Any:
    if asset.all:
        return sdk.AssetAll(*assets(asset.all, site.at("all")))
    if asset.any:
        return sdk.AssetAny(*assets(asset.any, site.at("any")))
    fields: dict[str, Any] = {
        name: str(value) if isinstance(value, str) else value
        for name, value in asset.written().items()
    }
    if asset.watchers:
        watchers = range(len(asset.watchers))
        fields["watchers"] = [Arguments().instance(site.at("watchers", n)) for n in watchers]
    try:
        if asset.ref:
            return sdk.Asset.ref(name=fields["ref"])
        return sdk.AssetAlias(fields["alias"]) if asset.alias else sdk.Asset(**fields)
    except (TypeError, ValueError) as error:
        site.refuse("bad-value", f"Airflow refuses this asset: {error}")
