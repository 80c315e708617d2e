"""Which files are configs."""

import os
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from branchline.source.excerpt import lines_of

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

SUFFIXES = (".yaml", ".yml")
DEFAULTS_NAMES = tuple(f"_defaults{suffix}" for suffix in SUFFIXES)
IGNORE_FILE = ".airflowignore"
_LITTER = ("_", ".", "~$", "lost+found")


class ConfigFile(NamedTuple):
    path: Path
    root: Path
    """The config folder that it was found in."""
    defaults: tuple[Path, ...]
    """The `_defaults.yaml` files that apply to it, outermost first."""

    @property
    def stem(self) -> str:
        """Its DAG's id, unless it gives another."""
        return _stem(self.path.name)


def _stem(name: str) -> str:
    # macOS may store a Korean or Japanese name with its letters taken apart.
    return unicodedata.normalize("NFC", name.rpartition(".")[0])


def listed_folders() -> list[Path]:
    entries = os.environ.get("BRANCHLINE_CONFIG_PATH", "").split(os.pathsep)
    return [Path(entry).expanduser() for entry in entries if entry]


def default_folders(dags_folder: Path) -> list[Path]:
    """Where configs are looked for when no folder is named. These need not all exist."""
    beside = dags_folder.parent / "config"
    home = Path(os.environ.get("AIRFLOW_HOME", dags_folder.parent)).expanduser() / "config"
    looked_in = [beside] if beside.is_dir() or home == beside else [beside, home]
    return [*looked_in, dags_folder / "config"]


def find_configs(*roots: Path, stem: str | None = None) -> Iterator[ConfigFile]:
    """The configs in and below `roots`, or only those with that `stem`. Each folder is read once.

    A folder that cannot be listed is given as a file, so that reading it reports why.
    """
    walker = _Walker(stem)
    for root in roots:
        yield from walker.walk(root, root, (), ())


class _Ignore(NamedTuple):
    folder: Path
    patterns: "GitIgnoreSpec"


class _Walker:
    def __init__(self, stem: str | None) -> None:
        self.stem = stem
        self.seen: set[str] = set()

    def walk(
        self, folder: Path, root: Path, defaults: tuple[Path, ...], ignores: tuple[_Ignore, ...]
    ) -> Iterator[ConfigFile]:
        if (real := os.path.realpath(folder)) in self.seen:
            return
        self.seen.add(real)
        try:
            with os.scandir(folder) as listing:
                entries = {entry.name: entry for entry in listing}
            if IGNORE_FILE in entries:
                ignores += (_read_ignore(folder),)
        except OSError as error:
            yield ConfigFile(Path(error.filename), root, ())
            return
        names = sorted(entries)
        hidden = (name for name in names if name[0] == "_")
        defaults += tuple(folder / name for name in hidden if name.lower() in DEFAULTS_NAMES)
        for name in names:
            if name.startswith(_LITTER):
                continue
            if _is_folder(entries[name]):
                if not _is_ignored(folder, f"{name}/", ignores):
                    yield from self.walk(folder / name, root, defaults, ignores)
            elif self.wants(name) and not _is_ignored(folder, name, ignores):
                yield ConfigFile(folder / name, root, defaults)

    def wants(self, name: str) -> bool:
        return (self.stem is None or _stem(name) == self.stem) and name.lower().endswith(SUFFIXES)


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # A link that leads to itself.
        return False


def _read_ignore(folder: Path) -> _Ignore:
    from pathspec import GitIgnoreSpec

    patterns = GitIgnoreSpec([])
    for line in lines_of((folder / IGNORE_FILE).read_bytes()):
        try:
            patterns += GitIgnoreSpec.from_lines([re.sub(r"\s*#.*", "", line)])
        except (ValueError, re.error):  # As in Git, a line that is no pattern matches nothing.
            continue
    return _Ignore(folder, patterns)


def _is_ignored(folder: Path, name: str, ignores: tuple[_Ignore, ...]) -> bool:
    for ignore in reversed(ignores):
        below = "/".join([*folder.relative_to(ignore.folder).parts, name])
        if (verdict := ignore.patterns.check_file(below).include) is not None:
            return verdict
    return False
