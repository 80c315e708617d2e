"""What the paths given to `branchline check` stand for."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from branchline.findings import ConfigError, UsageError
from branchline.project import Project
from branchline.source.discovery import DEFAULTS_NAMES, SUFFIXES, ConfigFile, find_configs


@dataclass
class Selection:
    """The chosen files of one project."""

    project: Project
    configs: set[ConfigFile] | None = field(default_factory=set)
    """`None` for the whole project."""
    scenarios: list[Path] = field(default_factory=list)

    @cached_property
    def files(self) -> list[ConfigFile]:
        try:
            return list(self.project.files())
        except ConfigError:
            return []

    def count(self) -> int:
        return len(self.files if self.configs is None else self.configs) + len(self.scenarios)

    def as_listed(self, path: Path) -> Path | None:
        """`path` as the project spells it, if it lies in one of its folders."""
        for folder in self.project.folders:
            for given, base in ((path, folder), (path.resolve(), folder.resolve())):
                if given.is_relative_to(base):
                    return folder / given.relative_to(base)
        return None

    def add(self, path: Path) -> None:
        """A `_defaults.yaml` stands for the configs that inherit it; an ignored file for none."""
        if path.name.lower() in DEFAULTS_NAMES:
            path = path.parent
        if self.configs is None:
            return
        if not path.is_dir():
            self.configs.update(self._by_path.get(path, ()))
        elif all(folder.is_relative_to(path) for folder in self.project.folders if folder.is_dir()):
            self.configs = None
        else:
            self.configs.update(file for file in self.files if file.path.is_relative_to(path))

    @cached_property
    def _by_path(self) -> dict[Path, list[ConfigFile]]:
        return {file.path: [file] for file in self.files}


def select(paths: Sequence[Path], project: Project) -> list[Selection]:
    if not paths:
        return [Selection(project, configs=None)]
    selections = [main := Selection(project)]
    for given in paths:
        path = Path(os.path.abspath(given))  # noqa: PTH100
        if not os.path.lexists(path):
            raise UsageError(f"there is no file or folder `{given}`")
        if not path.is_dir() and path.suffix.lower() not in SUFFIXES:
            raise UsageError(f"`{given}` is not a config: its name does not end in .yaml or .yml")
        if (
            not main.as_listed(path)
            and "scenarios" in path.parts[len(_common(path, project).parts) :]
        ):
            main.scenarios += (
                [file.path for file in find_configs(path)] if path.is_dir() else [path]
            )
        elif any(each.is_dir() and each.is_relative_to(path) for each in project.folders):
            main.add(path)
        else:
            _add_where_it_belongs(path, selections)
    return selections


def _common(path: Path, project: Project) -> Path:
    return Path(os.path.commonpath([path, project.repo]))


def _add_where_it_belongs(path: Path, selections: list[Selection]) -> None:
    for selection in selections:
        if listed := selection.as_listed(path):
            selection.add(listed)
            return
    selections.append(Selection(Project.find([_config_folder_of(path)])))
    selections[-1].add(path)


def _config_folder_of(path: Path) -> Path:
    """For a path outside the project: the `config/` around it or in it, or else its folder."""
    folder = path if path.is_dir() else path.parent
    inside = [folder / "config"] if path.is_dir() and (folder / "config").is_dir() else []
    around = [each for each in (folder, *folder.parents) if each.name == "config"]
    return [*around, *inside, folder][0]
