"""The join rule: which of a node's ways in are alternatives, and so what its clauses are."""

from collections.abc import Iterable

from branchline.plan.ambiguity import check_listed_needs, check_read, name_of, report_never_runs
from branchline.plan.graph import Graph, Node, Way, branch_covered_by
from branchline.plan.links import Link, Naming, ResultRead, by_call
from branchline.plan.report import Report

_NEEDS_EACH = frozenset({"all_success", "none_skipped", "all_done_min_one_success"})
_NEEDS_ONE = frozenset({"one_success", "one_done", "none_failed_min_one_success"})


def apply_join_rule(graph: Graph, report: Report) -> None:
    for index, node in enumerate(graph.nodes.values()):
        node.bit = 1 << index
        _Join(graph, node, report).settle()


class _Join:
    def __init__(self, graph: Graph, node: Node, report: Report) -> None:
        self.graph = graph
        self.node = node
        self.report = report

    def settle(self) -> None:
        node, links = self.node, self.node.links
        self.inherit(declared := links.declared())
        has_one_way = len(declared) == 1 and not links.after
        clauses = [[self.way(declared[0])]] if has_one_way else self.declared_clauses()
        if links.reads:
            clauses += self.read_clauses()
        waits = [self.way(link) for link in links.after]
        if node.written_rule:
            node.waits = [way for ways in (*clauses, waits) for way in ways]
            node.outcomes = self.outcomes_under_written_rule()
        elif len(clauses) <= 1 and not waits:
            node.clauses = clauses
            node.outcomes = _union(clauses[0]) if clauses else self.graph.space.everything
        else:
            node.clauses, node.waits = _essential(clauses, waits)
            node.outcomes = self.graph.space.intersection([_union(ways) for ways in clauses])
        if len(clauses) > 1 and (decision := self.graph.space.ruled_out(node.outcomes)):
            report_never_runs(self.graph, node, decision, self.report)
            node.outcomes = _union(node.ways())
        node.opener = self.opener()

    def inherit(self, links: Iterable[Link | Naming | ResultRead]) -> None:
        for link in links:
            source = self.graph.nodes[link.source]
            self.node.ancestors |= source.ancestors | source.bit
            self.node.can_be_swept |= source.can_be_swept or source.sweeps

    def way(self, link: Link | Naming | ResultRead) -> Way:
        naming = self.node.links.named_by.get(link.source)
        source = self.graph.nodes[link.source]
        return self.graph.way_from(source, link.path, naming.arms if naming else None)

    def declared_clauses(self) -> list[list[Way]]:
        links = self.node.links
        named = [self.way(link) for link in links.named_by.values()]
        listed = [self.way(link) for link in links.listed]
        one_of = [self.way(link) for link in links.any]
        clauses = [[self.way(link)] for link in links.all] + ([one_of] if one_of else [])
        if len(named) + len(listed) <= 1 and not one_of:
            return clauses + [[way] for way in named + listed]
        if len(listed) > 1 and not self.node.written_rule:
            check_listed_needs(self.graph, self.node, listed, self.report)
        return clauses + self.with_alternatives(named, listed, one_of)

    def with_alternatives(
        self, named: list[Way], listed: list[Way], one_of: list[Way]
    ) -> list[list[Way]]:
        """Each naming branch and listed need, with its direct alternatives."""
        clauses = [
            named + [way for way in listed + one_of if self.replaces_choice(way, choice)]
            for choice in named
        ]
        # Needs with equal outcomes have the same alternatives, so wide joins stay cheap.
        alike: dict[int, list[Way]] = {}
        for way in listed:
            alike.setdefault(way.outcomes, []).append(way)
        are_alternatives = self.graph.space.are_alternatives
        for outcomes, ways in alike.items():
            others = [choice for choice in named if self.replaces_choice(ways[0], choice)]
            for other_outcomes, other_ways in alike.items():
                if are_alternatives(outcomes, other_outcomes):
                    others += other_ways
            clauses += [[way, *others] for way in ways]
        return clauses

    def replaces_choice(self, way: Way, choice: Way) -> bool:
        """Whether `way` is an alternative to being chosen by a branch."""
        space = self.graph.space
        field = space.field(choice.source.id)
        own, chosen = way.outcomes & field, choice.outcomes & field
        is_smaller = own != chosen and not own & ~chosen
        return is_smaller or space.are_alternatives(way.outcomes, choice.outcomes)

    def read_clauses(self) -> list[list[Way]]:
        """Reading a result is a need, unless its task is already an ancestor."""
        declared, clauses = self.node.ancestors, []
        for reads in by_call(self.node.links.reads):
            if new := [read for read in reads if not declared & self.graph.nodes[read.source].bit]:
                for read in new:
                    check_read(self.graph, self.node, read, self.report)
                clauses.append(list({read.source: self.way(read) for read in reads}.values()))
                needs = self.graph.implied_needs.setdefault(name_of(self.node), [])
                needs += (name_of(way.source) for way in clauses[-1])
        self.inherit(self.node.links.reads)
        return clauses

    def outcomes_under_written_rule(self) -> int:
        """An estimate that errs towards "it can run"."""
        space, ways = self.graph.space, self.node.waits
        if not ways:
            return space.everything
        reached = _union(ways)
        if self.node.written_rule in _NEEDS_ONE:
            return reached
        if self.node.written_rule in _NEEDS_EACH:
            # Airflow lets a branch's child run if it descends from the chosen arm.
            return space.intersection(
                [
                    self.graph.way_from(way.source).outcomes
                    if way.source.is_branch and len(ways) > 1
                    else way.outcomes
                    for way in ways
                ]
            )
        outcomes = space.everything
        for way in ways:
            if way.source.is_branch and self.node.written_rule != "always":
                outcomes &= reached | ~space.bits(way.source.id, None)
        return outcomes

    def opener(self) -> object:
        """What alone settles whether the node succeeds: a choice, its own id, or `None`."""
        node = self.node
        if node.can_skip_itself or node.written_rule or node.waits or node.can_be_swept:
            return node.id
        clauses = map(_openers, node.clauses)
        openers = {opener for clause in clauses if None not in clause for opener in clause}
        return node.id if len(openers) > 1 else next(iter(openers), None)


def _openers(clause: list[Way]) -> set[object]:
    branch = branch_covered_by(clause) if len(clause) > 1 else None
    return {branch.opener} if branch else {way.opener for way in clause}


def _union(ways: list[Way]) -> int:
    outcomes = 0
    for way in ways:
        outcomes |= way.outcomes
    return outcomes


def _essential(clauses: list[list[Way]], waits: list[Way]) -> tuple[list[list[Way]], list[Way]]:
    """The fewest clauses that say the same, and the ways that are left in none of them."""
    ways = {(way.source, way.arms): way for clause in clauses for way in clause}
    twins: dict[object, list[Way]] = {}
    for way in ways.values():
        twins.setdefault(way.opener, []).append(way)
    rank = {opener: index for index, opener in enumerate(twins)}
    distinct = dict.fromkeys(frozenset(way.opener for way in clause) for clause in clauses)
    lone = {opener for clause in distinct if len(clause) == 1 for opener in clause}
    wide = [clause for clause in distinct if len(clause) > 1 and lone.isdisjoint(clause)]
    # A clause that contains another is true whenever that one is.
    wide = [clause for clause in wide if not any(other < clause for other in wide)]
    kept = [
        [way for key in sorted(clause, key=rank.__getitem__) for way in twins[key]]
        for clause in wide
    ]
    kept += [[way] for opener in twins if opener in lone for way in twins[opener]]
    covered = {way.source for clause in kept for way in clause}
    return kept, list(
        {way.source: way for way in (*ways.values(), *waits) if way.source not in covered}.values()
    )
