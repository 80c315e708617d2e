"""Seeded random configs, and random runs of them. A run's params say what each task does."""

import json
from random import Random

from branchline.project import Project
from tests.joins.rule import Dice, Expected, Rule, Task

BRANCHES = ("switch", "if", "match all", "function")
KINDS = (*["python"] * 5, *["http"] * 4, "empty", "empty", "gate", "gate", "group", *BRANCHES)
RULES = ("all_done", "one_failed", "none_failed", "all_success", "none_failed_min_one_success")
REFUSALS = {"ambiguous-join", "never-runs"}


class Case:
    """One config that the planner accepts, with the rule's own view of it."""

    def __init__(self, seed, folder):
        self.random = Random(seed)
        self.file = folder / f"random_{seed}.yaml"
        while True:
            self.tasks = _Generator(self.random).tasks
            self.rule = Rule(self.tasks)
            self.file.write_text(json.dumps(_config(self.tasks)))
            loaded = Project.find([folder]).load()
            codes = {finding.code for finding in loaded.findings if finding.severity == "error"}
            assert codes <= REFUSALS, f"{loaded.findings}\n{self}"
            if "never-runs" not in codes:
                assert bool(codes) == self.rule.is_ambiguous(), f"{loaded.findings}\n{self}"
            if not codes:
                (self.plan,) = loaded.plans
                return

    def __str__(self):
        sections = json.loads(self.file.read_text())
        return "\n".join(f"{s}/{name}: {v}" for s in sections for name, v in sections[s].items())

    def roll(self, failure_rate=None):
        random, dice = self.random, Dice({}, {}, {})
        rate = random.choice((0, 0.1, 0.25)) if failure_rate is None else failure_rate
        for task in self.tasks:
            fails = task.kind not in ("empty", "group", "group end") and random.random() < rate
            skips = task.kind == "python" and failure_rate is None and random.random() < 0.15
            dice.ends[task.id] = "fail" if fails else "skip" if skips else "ok"
            dice.choices[task.id] = _choice(task, random)
            if task.for_each:
                dice.items[task.id] = random.choice((0, 2))
        return dice

    def params(self, dice):
        """A branch or gate fails by reading a choice that is not there."""
        decided = {t.id for t in self.tasks if t.only_if or dice.ends[t.id] != "fail"}
        choices = {name: choice for name, choice in dice.choices.items() if name in decided}
        items = {name: list(range(count)) for name, count in dice.items.items()}
        return {"ends": dice.ends, "choices": choices, "lists": items}

    def assert_follows_the_rule(self, dice, states, run_state):
        expected = Expected(self.rule, dice, states)
        wrong = {
            task.id: (states[task.id], expected.own[task.id])
            for task in self.tasks
            if not task.kind.startswith("group") and states[task.id] not in expected.own[task.id]
        }
        assert (wrong, run_state) == ({}, expected.run_state), f"\n{self}\n{dice}\n{states}"
        return expected


def _choice(task, random):
    if task.kind in ("switch", "if"):
        return [random.choice(list(task.arms))]
    if task.arms:
        labels = [label for label in task.arms if label != "default" and random.random() < 0.5]
        return labels or (["default"] if task.kind == "match all" else [])
    return random.random() < 0.65


class _Generator:
    def __init__(self, random):
        self.random = random
        self.tasks = []
        # The rule gives no sets of outcomes to what follows a written trigger rule.
        self.after_written_rule = set()
        self.add_section("tasks", random.randint(4, 10))
        for section in ("on_failure", "finally"):
            if random.random() < 0.25:
                self.add_section(section, random.randint(1, 2))
        for task in self.tasks:
            if task.kind == "function" and not task.arms:
                task.kind = "empty"

    def add_section(self, section, size):
        random, earlier = self.random, []
        for number in range(size):
            kind = random.choice(BRANCHES if number == 0 and size > 2 else KINDS)
            task = Task(f"{section[0]}{number}", kind, section)
            task.arms = {label: [] for label in _labels(kind)}
            self.link(task, earlier)
            if kind in ("python", "http", "empty", "group"):
                task.only_if = random.random() < 0.12
            if kind in ("python", "http"):
                task.allow_failure = random.random() < 0.12
                task.for_each = random.random() < 0.08
            task.sweeps = kind == "gate" and random.random() < 0.3
            self.tasks.append(task)
            earlier.append(self.add_members(task) if kind == "group" else task)

    def add_members(self, group):
        members = [Task(f"{group.id}.{name}", "python", group.section, [group.id]) for name in "ab"]
        end = Task(f"{group.id}.end", "group end", group.section, [task.id for task in members])
        self.tasks += [*members, end]
        if group.id in self.after_written_rule:
            self.after_written_rule.add(end.id)
        return end

    def link(self, task, earlier):
        random = self.random
        plain = [other for other in earlier if other.id not in self.after_written_rule]
        naming = [other for other in plain if _is_branch(other) and random.random() < 0.35]
        for branch in naming:
            labels = [task.id] if branch.kind == "function" else list(branch.arms)
            for label in dict.fromkeys(random.choices(labels, k=random.choice((1, 1, 2)))):
                branch.arms.setdefault(label, []).append(task.id)
        if random.random() < (0.55 if naming else 0.08):
            return
        form = random.choices(("listed", "explicit", "written"), (7, 2.5, 0 if naming else 1))[0]
        pool = plain if naming or form == "listed" else earlier
        pool = [o for o in pool if o not in naming and (form == "explicit" or not _is_branch(o))]
        needs = [o.id for o in random.sample(pool, min(len(pool), random.choice((1, 2, 2, 3, 4))))]
        for need in needs:
            key = random.choice(("all", "any", "any", "after")) if form == "explicit" else "listed"
            getattr(task, key).append(need)
        if form == "written" and needs and task.kind != "group" and task.section != "on_failure":
            task.trigger_rule = random.choice(RULES)
            if task.trigger_rule == "one_failed" and any(other.sweeps for other in earlier):
                task.trigger_rule = "all_done"  # It could start before the gate has decided.
        if form == "written" or self.after_written_rule.intersection(needs):
            self.after_written_rule.add(task.id)


def _is_branch(task):
    return task.kind in BRANCHES


def _labels(kind):
    return {"switch": "abc", "if": ("true", "false"), "match all": ("a", "b", "default")}.get(
        kind, ()
    )


def _config(tasks):
    config = {"params": {name: {} for name in ("ends", "choices", "lists")}}
    for task in tasks:
        if "." not in task.id:
            config.setdefault(task.section, {})[task.id] = _kind(task) | _keys(task)
    return config


def _keys(task):
    def names(needs):
        return [need.removesuffix(".end") for need in needs]

    explicit = {key: names(getattr(task, key)) for key in ("all", "any", "after")}
    keys = {
        "needs": names(task.listed) or {key: needs for key, needs in explicit.items() if needs},
        "only_if": task.only_if and f"params.choices.{task.id}",
        "for_each": task.for_each and f"params.lists.{task.id}",
        "allow_failure": task.allow_failure,
        "ignore_downstream_trigger_rules": task.sweeps,
        "trigger_rule": task.trigger_rule,
    }
    return {key: value for key, value in keys.items() if value}


def _kind(task):
    choice, arms = f"params.choices.{task.id}", task.arms
    act = {"python": "tests.joins.acts.act"}
    rules = [{"if": f"'{label}' in {choice} | list", "then": arms.get(label)} for label in "ab"]
    two_way = {"if": f"{choice}[0] == 'true'", "then": arms.get("true"), "else": arms.get("false")}
    return {
        "empty": {},
        "python": act,
        "http": {"http": {"conn_id": "api", "endpoint": f"/{{{{ params.ends.{task.id} }}}}"}},
        "gate": {"short_circuit": choice},
        "group": {"group": {"tasks": {"a": act, "b": act}}},
        "switch": {"branch": {"switch": f"{choice}[0]", "cases": arms}},
        "if": {"branch": two_way},
        "match all": {"branch": {"match": "all", "rules": rules, "default": arms.get("default")}},
        "function": {"branch": {"python": "tests.joins.acts.choose", "targets": list(arms)}},
    }[task.kind]
