"""The join rule as docs/branching.md states it, on plain sets. It shares no code with the planner.

States are Airflow's. Where a task is both ruled out and downstream of a failure, it may end as
skipped or as upstream_failed, so the rule gives a set of states for each task.
"""

from dataclasses import dataclass, field
from itertools import product

RAN, FAILED, SKIPPED, BLOCKED = "success", "failed", "skipped", "upstream_failed"
DID_NOT_RUN = "did not run"


@dataclass
class Task:
    id: str
    kind: str
    section: str = "tasks"
    listed: list = field(default_factory=list)
    all: list = field(default_factory=list)
    any: list = field(default_factory=list)
    after: list = field(default_factory=list)
    arms: dict = field(default_factory=dict)  # for a branch: label -> targets
    only_if: bool = False
    allow_failure: bool = False
    for_each: bool = False
    sweeps: bool = False
    trigger_rule: str | None = None


@dataclass
class Dice:
    """What happens in one run, by task id."""

    ends: dict  # "ok", "fail" or "skip"
    choices: dict  # a branch's labels; a gate's or only_if's truth
    items: dict


class Rule:
    def __init__(self, tasks):
        self.tasks = {task.id: task for task in tasks}
        self.everything = {b.id: {*b.arms, DID_NOT_RUN} for b in tasks if b.arms}
        self.sets, self.clauses, self.ways, self.ancestors = {}, {}, {}, {}
        for task in tasks:
            self.settle(task)

    def naming(self, task):
        return [b.id for b in self.tasks.values() if any(task.id in to for to in b.arms.values())]

    def sets_of(self, way, task):
        arms = self.tasks[way].arms
        named = {label for label, targets in arms.items() if task.id in targets}
        return self.sets[way] | ({way: named or set(arms)} if arms else {})

    def are_alternatives(self, one, other, task):
        a, b, naming = self.sets_of(one, task), self.sets_of(other, task), self.naming(task)
        return (
            any(not a[branch] <= b[branch] and not b[branch] <= a[branch] for branch in a)
            or (one in naming and other in naming)
            or (one in naming and b[one] < a[one])
            or (other in naming and a[other] < b[other])
        )

    def settle(self, task):
        naming = self.naming(task)
        implicit = naming + task.listed
        clauses = [
            {way} | {o for o in implicit + task.any if self.are_alternatives(way, o, task)}
            for way in implicit
        ]
        clauses += [{way} for way in task.all] + ([set(task.any)] if task.any else [])
        self.clauses[task.id] = clauses
        ways = self.ways[task.id] = {*implicit, *task.all, *task.any, *task.after}
        self.ancestors[task.id] = ways.union(*(self.ancestors[way] for way in ways))
        self.sets[task.id] = {}
        for branch, outcomes in self.everything.items():
            unions = [set().union(*(self.sets_of(w, task)[branch] for w in c)) for c in clauses]
            # Only a branch that takes several arms at once can leave nothing in common.
            behind = [union for union in unions if DID_NOT_RUN not in union]
            self.sets[task.id][branch] = outcomes.intersection(*unions) or set().union(*behind)

    def is_ambiguous(self):
        return any(
            DID_NOT_RUN not in self.sets[wide][branch]
            and self.sets[narrow][branch] < self.sets[wide][branch]
            and narrow not in self.ancestors[wide]
            for task in self.tasks.values()
            if not task.trigger_rule
            for narrow, wide, branch in product(task.listed, task.listed, self.everything)
        )


class Expected:
    """The states that the rule allows in one run. `seen` settles a written rule's races."""

    def __init__(self, rule, dice, seen):
        self.rule, self.dice, self.seen = rule, dice, seen
        self.own, self.onward = {}, {}  # a task's states, and how it looks to those that need it
        self.failed = []
        for task in rule.tasks.values():
            self.settle(task)
        self.run_state = FAILED if self.failed else RAN

    def settle(self, task):
        entry = self.entry(task)
        if task.trigger_rule and len(entry) > 1 and not task.kind.startswith("group"):
            entry = {self.seen[task.id]} & entry or entry - {SKIPPED, BLOCKED}
        group = task.id.removesuffix(".end")
        if task.kind == "group end" and self.own[group] == {"passed over"}:
            own = onward = {RAN}
        elif entry != {RAN}:
            own = onward = entry
        elif task.only_if and not self.dice.choices[task.id]:
            is_group = task.kind == "group"
            own, onward = ({"passed over"}, {SKIPPED}) if is_group else ({SKIPPED}, {RAN})
        else:
            own, onward = ({state} for state in self.run(task))
        self.own[task.id], self.onward[task.id] = own, onward

    def run(self, task):
        end = self.dice.ends[task.id] if self.dice.items.get(task.id, 1) else "skip"
        if end == "fail":
            self.failed += [] if task.allow_failure else [task]
            return FAILED, RAN if task.allow_failure else FAILED
        if end == "skip":
            return SKIPPED, RAN if task.for_each else SKIPPED
        return RAN, RAN

    def way(self, source, task):
        """The states of a way in: a way that a branch or gate closes looks skipped."""
        states, parent = self.onward[source], self.rule.tasks[source]
        if states != {RAN}:
            return states
        if source in self.rule.naming(task):
            is_open = any(task.id in parent.arms[label] for label in self.dice.choices[source])
        else:
            is_open = parent.kind != "gate" or self.dice.choices[source]
        return {RAN if is_open else SKIPPED}

    def entry(self, task):
        ways = {source: self.way(source, task) for source in self.rule.ways[task.id]}
        if task.section == "on_failure" and not any(t.section == "tasks" for t in self.failed):
            return {SKIPPED}
        if task.trigger_rule and ways:
            states = set().union(*(written(task.trigger_rule, s) for s in product(*ways.values())))
        else:
            clauses = self.rule.clauses[task.id]
            is_closed = any(all(SKIPPED in ways[way] for way in clause) for clause in clauses)
            has_failure = any(states & {FAILED, BLOCKED} for states in ways.values())
            states = {SKIPPED} if is_closed else set()
            states = states | {BLOCKED} if has_failure else states or {RAN}
        return states - {RAN} | {SKIPPED} if self.is_swept(task) else states

    def is_swept(self, task):
        gates = [gate for gate in self.rule.ancestors[task.id] if self.rule.tasks[gate].sweeps]
        return any(self.own[gate] == {RAN} and not self.dice.choices[gate] for gate in gates)


def written(rule, parents):
    """Airflow's own trigger rules, as far as the random configs use them."""
    failure = FAILED in parents or BLOCKED in parents
    if rule == "all_done":
        return {RAN}
    if rule == "one_failed":
        return {RAN if failure else SKIPPED}
    if rule == "all_success" and SKIPPED in parents:
        return {SKIPPED, BLOCKED} if failure else {SKIPPED}
    if failure:
        return {BLOCKED}
    return {SKIPPED if rule == "none_failed_min_one_success" and RAN not in parents else RAN}
