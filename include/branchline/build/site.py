"""A place in a config, for the builders that can find a mistake there."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, NoReturn

import pendulum

from branchline.findings import ConfigError, Finding, Position
from branchline.runtime.setting import Setting
from branchline.source.tree import KeyPath, Map, locate


@dataclass(frozen=True, slots=True)
class Site:
    setting: Setting
    tree: Map
    path: KeyPath = ()

    def at(self, *steps: str | int) -> "Site":
        return Site(self.setting, self.tree, (*self.path, *steps))

    @property
    def written(self) -> Any:
        """The value as typed, or `None`. A lone value stands for the first item of a list."""
        node: Any = self.tree
        for step in self.path:
            if isinstance(step, str):
                node = node.get(step) if isinstance(node, dict) else None
            elif isinstance(node, list):
                node = node[step]
        return node

    def position(self, *, key: bool = False) -> Position:
        return locate(self.tree, self.path, key=key)

    def refuse(self, code: str, message: str, *, key: bool = False) -> NoReturn:
        raise ConfigError([Finding(self.position(key=key), code, message)]) from None

    def needs_newer_airflow(self, what: str) -> NoReturn:
        from airflow import __version__

        self.refuse("old-airflow", f"Airflow {__version__} does not have {what}", key=True)

    def localised(self, moment: datetime) -> datetime:
        timezone = self.setting.timezone
        return pendulum.instance(moment, tz=timezone).in_timezone(timezone)
