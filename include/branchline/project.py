"""Config folders to plans: the one road that the factory and every command take."""

import gc
import os
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from branchline.findings import ConfigError, Finding, Position, UsageError, did_you_mean, has_errors
from branchline.plan.loader import Depth, Loaded, Loader
from branchline.plan.model import Plan
from branchline.plan.outline import Claim, repeated_ids
from branchline.plan.tasks import imports_of_dag
from branchline.source.discovery import ConfigFile, default_folders, find_configs, listed_folders
from branchline.source.excerpt import show
from branchline.spec.base import Foreign

__all__ = ["Loaded", "Project", "needs_airflow", "rare_collections"]

_NO_ID = ""


class Project:
    def __init__(self, folders: Sequence[Path], repo: Path, *, optional: bool = False) -> None:
        self.folders = [_absolute(folder) for folder in folders]
        self.repo = _absolute(repo)
        """The folder that holds `include/`, and that a `cwd` is relative to."""
        self.optional = optional
        """Whether one of the folders is enough. A folder that someone named must exist."""
        self._loader = Loader(self.repo)

    @classmethod
    def beside(cls, dags_folder: Path) -> Self:
        """The project of a deployment."""
        named = listed_folders()
        return cls(named or default_folders(dags_folder), dags_folder.parent, optional=not named)

    @classmethod
    def find(cls, config: Sequence[Path] | None = None) -> Self:
        """The project of a command: the folders given, or those of the current directory."""
        if not config:
            return cls.beside(Path.cwd() / "dags")
        parent = _absolute(config[0]).parent
        return cls(config, parent.parent if parent.name == "dags" else parent)

    def make_importable(self) -> None:
        """Let `include.module.function` be imported, and whatever Airflow has on its path."""
        folders = [
            self.repo,
            os.environ.get("AIRFLOW_HOME"),
            self.repo / "dags",
            self.repo / "plugins",
        ]
        sys.path += [str(each) for each in folders if each and str(each) not in sys.path]

    def name_of(self, path: Path) -> str:
        """A file's path as findings give it: from the repo, where it lies inside it."""
        return self._loader.name_of(path)

    def error(self, findings: Iterable[Finding]) -> ConfigError:
        """An error that shows the errors among `findings`, each with its source line."""
        errors = [finding for finding in findings if finding.severity == "error"]
        return ConfigError(errors, show(errors, self.repo))

    def files(self, stem: str | None = None) -> Iterator[ConfigFile]:
        folders = [folder for folder in self.folders if folder.is_dir()]
        if not folders:
            raise ConfigError([self._no_config("there is no config folder", self.folders)])
        return find_configs(*folders, stem=stem)

    def load_file(self, file: ConfigFile, *, advice: bool = False) -> Loaded:
        """One file on its own, whatever ids the others claim."""
        loaded = self._loader.load(file, Depth(advice))
        _withdraw_repeated(loaded, [loaded.claims])
        return loaded

    def load(self, *, advice: bool = False) -> Loaded:
        whole = Loaded()
        for part in self.scan(Depth(advice)):
            whole.plans += part.plans
            whole.findings += part.findings
            if part.withdrawn:
                whole.plans = [plan for plan in whole.plans if plan.dag_id not in part.withdrawn]
        return whole

    def scan(self, depth: Depth, only: Collection[ConfigFile] | None = None) -> Iterator[Loaded]:
        """Each file in turn, so that its plans need not be kept; then what concerns them all."""
        try:
            files = list(self.files())
        except ConfigError as error:
            yield Loaded(findings=error.findings)
            return
        claims: list[list[Claim]] = []
        own_ids: set[str] = set()
        for file in files:
            if only is None or file in only:
                loaded = self._loader.load(file, depth)
                own_ids.update(claim.dag_id for claim in loaded.claims)
                claims.append(loaded.claims)
                yield loaded
        if only is not None:
            others = [file for file in files if file not in only]
            claims += self._rival_claims(others, own_ids, depth)
        last = Loaded(findings=self._folder_findings(files) if only is None else [])
        _withdraw_repeated(last, claims, own_ids)
        yield last

    def plan(self, dag_id: str, *, trust_names: bool = False) -> Plan:
        """One DAG's plan. Raises `ConfigError` if its file is broken or its id is claimed twice.

        With `trust_names`, a file named after the DAG settles it, and no other file is opened.
        """
        named = [self._loader.load(file, Depth(), dag_id) for file in self.files(stem=dag_id)]
        claimants = [each for each in named if _claims(each, dag_id)]
        if not (claimants and trust_names):
            others = (file for file in self.files() if file.stem != dag_id)
            choosing = filter(self._loader.may_choose_its_id, others)
            named += [self._loader.load(file, Depth(), dag_id) for file in choosing]
            claimants = [each for each in named if _claims(each, dag_id)]
        if not claimants:
            raise self._not_found(dag_id, named)
        found = Loaded(findings=[finding for each in claimants for finding in each.findings])
        _withdraw_repeated(found, [each.claims for each in claimants], {dag_id})
        if has_errors(found.findings):
            raise self.error(found.findings)
        return claimants[0].plans[0]

    def _not_found(self, dag_id: str, tried: list[Loaded]) -> Exception:
        # A file that cannot be read makes no claim, but may well be the one.
        unread = [finding for each in tried if not each.claims for finding in each.findings]
        if any(Path(finding.position.file).stem in (dag_id, "_defaults") for finding in unread):
            return self.error(unread)
        known = {claim.dag_id for each in tried for claim in each.claims}
        known |= {file.stem for file in self.files() if not self._loader.may_choose_its_id(file)}
        message = f"there is no DAG `{dag_id}`{did_you_mean(dag_id, sorted(known))}"
        if unread:
            message += f"\nIt may be in a file that cannot be read:\n{self.error(unread)}"
        return UsageError(message)

    def _rival_claims(
        self, files: list[ConfigFile], ids: set[str], depth: Depth
    ) -> list[list[Claim]]:
        rivals = (
            file for file in files if file.stem in ids or self._loader.may_choose_its_id(file)
        )
        return [self._loader.load(file, depth, only_id=_NO_ID).claims for file in rivals]

    def _folder_findings(self, files: list[ConfigFile]) -> list[Finding]:
        missing = [] if self.optional else [each for each in self.folders if not each.is_dir()]
        if missing:
            return [self._no_config("a config folder is missing", missing)]
        return [] if files else [self._no_config("there is no YAML config", self.folders)]

    def _no_config(self, problem: str, folders: list[Path]) -> Finding:
        message = f"{problem}; looked in {', '.join(map(str, folders))}"
        return Finding(Position(self.name_of(folders[0])), "no-config", message)


def needs_airflow(plan: Plan) -> bool:
    """Whether the plan holds something that only building it can show to be sound."""
    imports = [imports_of_dag(plan.spec), *(task.imports for task in plan.tasks.values())]
    has_foreign = any(type(name) is Foreign for found in imports for name, _ in found)
    return has_foreign or _depends_on_the_version(plan)


def _depends_on_the_version(plan: Plan) -> bool:
    """The plain values that the oldest supported Airflow may not take."""
    spec = plan.spec
    if spec.deadline or spec.rerun_with_latest_version is not None:
        return True
    return any(t.spec.retry_exponential_backoff not in (None, 0, 2) for t in plan.tasks.values())


@contextmanager
def rare_collections() -> Iterator[None]:
    """Loading makes a great many objects, and the garbage collector would keep going over them."""
    thresholds = gc.get_threshold()
    gc.set_threshold(50_000, 1_000, 1_000)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


def _absolute(path: Path) -> Path:
    """Without `..`, but with its symbolic links: a mounted folder keeps the name it was given."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def _claims(loaded: Loaded, dag_id: str) -> bool:
    return any(claim.dag_id == dag_id for claim in loaded.claims)


def _withdraw_repeated(
    loaded: Loaded, claims: list[list[Claim]], ids: Collection[str] | None = None
) -> None:
    for dag_id, finding in repeated_ids(claims):
        if ids is None or dag_id in ids:
            loaded.withdrawn.add(dag_id)
            loaded.findings.append(finding)
    loaded.plans = [plan for plan in loaded.plans if plan.dag_id not in loaded.withdrawn]
