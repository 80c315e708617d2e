"""Adds scenarios to a file and leaves every byte that it had."""

import re
import textwrap
from collections.abc import Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

import yaml

from branchline.findings import ConfigError
from branchline.source.tree import NUMBER
from branchline.testing.files import Suite


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


# PyYAML takes `1e3` for text and would leave it unquoted; Branchline takes it for a number.
_Dumper.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(f"(?:{NUMBER.pattern})$"), list("-0123456789")
)


def as_yaml(scenarios: Mapping[str, Any], indent: int = 2) -> str:
    options: Any = {"default_flow_style": None, "sort_keys": False, "allow_unicode": True}
    blocks = (
        yaml.dump({name: each}, None, _Dumper, width=100, **options)
        for name, each in scenarios.items()
    )
    return textwrap.indent("\n".join(blocks), " " * indent)


def add_scenarios(path: Path, dag_id: str, scenarios: Mapping[str, Any]) -> Path:
    """Append them to `path` or, if its layout allows no appending, write a file beside it."""
    if path.exists() and _appended(path, scenarios):
        return path
    numbered = (path.with_stem(f"{path.stem}_{number}") for number in count(2))
    free = path if not path.exists() else next(each for each in numbered if not each.exists())
    header = "" if free.stem == dag_id else yaml.dump({"dag": dag_id}, Dumper=_Dumper)
    free.parent.mkdir(parents=True, exist_ok=True)
    free.write_text(f"{header}scenarios:\n{as_yaml(scenarios)}", encoding="utf-8")
    return free


def _appended(path: Path, scenarios: Mapping[str, Any]) -> bool:
    old, content = Suite.read(path, path.name), path.read_bytes()
    first_key, _ = next(iter(old.tree["scenarios"].marks.values()))
    addition = ("\n" if content.endswith(b"\n") else "\n\n") + as_yaml(scenarios, first_key.column)
    added = addition.replace("\n", "\r\n" if b"\r\n" in content else "\n").encode()
    with suppress(ConfigError):
        new = Suite.parse(content + added, path.name).scenarios
        if list(new) == [*old.scenarios, *scenarios] and new == new | old.scenarios:
            with path.open("ab") as file:
                file.write(added)
            return True
    return False
