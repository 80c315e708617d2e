"""Works out where Airflow could lose sight of a failure.

A task with several clauses is skipped as soon as one of them closes, and a branch overwrites a
child's `upstream_failed`. Either way, a failure upstream no longer shows in that task's state.
A later join could then run past the failure, and the run could end green, since Airflow judges
a run by its leaves. Sets of nodes are integers here, with one bit for each.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from branchline.plan.graph import Graph, Node, Way, branch_covered_by

_SHOWS_ANY_FAILURE = frozenset({"none_failed", "none_failed_min_one_success"})
_NEVER_SKIPS = frozenset({"none_failed", "all_done", "always"})


class _Facts(NamedTuple):
    blockers: int = 0
    """The nodes whose failure must keep it from running."""
    shown: int = 0
    """Those whose failure is sure to show in its state, in whatever order things end."""
    may_close: int = 0
    """The causes (a choice, a task that skips itself) that can take part in skipping it."""
    must_close: int = 0
    """Those that are each enough to."""


class Failures:
    """Makes each join wait for the failures that it could miss, and tells what else to watch."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._nodes = list(graph.nodes.values())
        self._facts: dict[Node, _Facts] = {}
        self._causes: dict[object, int] = {}
        self._swept: dict[Node, int] = {}
        # In most DAGs every task has one clause, and so every failure shows all the way down.
        self._can_hide = not all(map(_shows_every_failure, self._nodes))
        for node in self._nodes if self._can_hide else ():
            self._facts[node] = self._with_own(node, self._incoming(node))

    def can_close(self, way: Way) -> bool:
        return bool(self._of_way(way).may_close)

    def can_all_close(self, clause: list[Way]) -> bool:
        return bool(self._any_of(clause).may_close)

    def witnesses(self, nodes: Iterable[Node], seen_through: Iterable[Node] = ()) -> list[Node]:
        """Few nodes whose states show each failure in `nodes` that `seen_through` may not."""
        if not self._can_hide:
            return []
        unseen = sum(node.bit for node in nodes if node.can_fail)
        for node in seen_through:
            unseen &= ~self._facts[node].shown
        return self._covering(unseen)

    def _covering(self, unseen: int) -> list[Node]:
        found = []
        while unseen:
            found.append(node := self._nodes[unseen.bit_length() - 1])
            unseen &= ~self._facts[node].shown
        return found[::-1]

    def _incoming(self, node: Node) -> _Facts:
        if node.written_rule:
            return self._under_written_rule(node)
        if not node.waits and len(node.clauses) == 1 and len(node.clauses[0]) == 1:
            return self._of_way(node.clauses[0][0])
        if node.fixed_wiring is None:
            node.waits += map(self._graph.way_from, self._covering(self._could_miss(node)))
        parts = [self._any_of(clause) for clause in node.clauses]
        if node.waits:
            parts.append(self._any_of(node.waits)._replace(may_close=0, must_close=0))
        return _each_of(parts)

    def _could_miss(self, node: Node) -> int:
        """The failures upstream that would not stop `node`, though it could be open meanwhile."""
        facts = self._any_of(node.ways())
        missed = facts.blockers & ~facts.shown
        for clause in node.clauses:
            if missed:
                missed &= ~_common(self._of_way(way).blockers for way in clause)
        return sum(
            failed.bit
            for failed in self._members(missed)
            if all(any(self._opens_despite(way, failed) for way in ways) for ways in node.clauses)
        )

    def _opens_despite(self, way: Way, failed: Node) -> bool:
        is_blocked = self._of_way(way).blockers & failed.bit
        return not is_blocked and self._graph.space.are_compatible(way.outcomes, failed.outcomes)

    def _under_written_rule(self, node: Node) -> _Facts:
        ways = node.ways()
        is_chosen = any(way.source.is_branch and way.arms for way in ways)
        shown = 0
        if node.written_rule == "all_success" and not (is_chosen and len(ways) > 1):
            shown = _each_of([self._of_way(way) for way in ways]).shown
        elif node.written_rule in _SHOWS_ANY_FAILURE and not is_chosen:
            shown = self._any_of(ways).shown
        can_skip = ways and (is_chosen or node.written_rule not in _NEVER_SKIPS)
        return _Facts(shown, shown, self._cause((node, "rule")) if can_skip else 0)

    def _with_own(self, node: Node, facts: _Facts) -> _Facts:
        blockers, shown, may_close, must_close = facts
        for gate in self._swept:
            if node.ancestors & gate.bit:
                self._swept[gate] |= node.bit
                shown &= self._facts[gate].shown | self._swept[gate]
                may_close |= self._cause((gate, (0,)))
        if node.sweeps:
            self._swept[node] = 0
        # Under a written rule, only the node's own state says whether a failure reached it.
        failure = node.bit if node.can_fail or node.written_rule else 0
        skip = self._cause(node) if node.can_skip_itself else 0
        return _Facts(blockers | failure, shown | failure, may_close | skip, must_close | skip)

    def _of_way(self, way: Way) -> _Facts:
        facts = self._facts[way.source]
        if way.arms is None:
            return facts
        cause = self._cause((way.source, way.arms))
        return _Facts(
            facts.blockers, facts.shown, facts.may_close | cause, facts.must_close | cause
        )

    def _any_of(self, ways: list[Way]) -> _Facts:
        parts = [self._of_way(way) for way in ways]
        blockers = shown = may_close = 0
        for part in parts:
            blockers |= part.blockers
            shown |= part.shown
            may_close |= part.may_close
        if not parts or not all(part.may_close for part in parts):
            return _Facts(blockers, shown)
        if branch := branch_covered_by(ways):
            return self._facts[branch]._replace(blockers=blockers, shown=shown)
        return _Facts(blockers, shown, may_close, _common(part.must_close for part in parts))

    def _cause(self, key: object) -> int:
        return self._causes.setdefault(key, 1 << len(self._causes))

    def _members(self, nodes: int) -> Iterator[Node]:
        while nodes:
            yield (node := self._nodes[nodes.bit_length() - 1])
            nodes ^= node.bit


def _shows_every_failure(node: Node) -> bool:
    is_plain = not (node.written_rule or node.waits or node.can_be_swept)
    return is_plain and len(node.clauses) <= 1 and node.section == "tasks"


def _each_of(parts: list[_Facts]) -> _Facts:
    """`all_success`, where the first skip to arrive wins over a later failure."""
    blockers = shown = may_close = must_close = 0
    for part in parts:
        blockers |= part.blockers
        may_close |= part.may_close
        must_close |= part.must_close
    shown_by_all_that_close = _common(part.shown for part in parts if part.may_close)
    for part in parts:
        closes_with_the_others = not may_close & ~part.must_close
        shown |= part.shown if closes_with_the_others else part.shown & shown_by_all_that_close
    return _Facts(blockers, shown, may_close, must_close)


def _common(sets: Iterable[int]) -> int:
    common = -1
    for members in sets:
        common &= members
    return common
