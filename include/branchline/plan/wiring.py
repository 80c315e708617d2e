"""Says the join rule in Airflow's terms: trigger rules, and helper tasks where those fall short.

Airflow's branch skips an unchosen child whatever its other parents did, unless the child descends
from a chosen one; a gate skips its children outright. Where that would be wrong, the edge gets a
*stop*: an empty task that is skipped in the child's place.
"""

from hashlib import sha256

from branchline.plan.failures import Failures
from branchline.plan.graph import Choice, Graph, Node, Way
from branchline.plan.model import PlannedTask
from branchline.plan.order import report_taken_id
from branchline.plan.report import Report
from branchline.plan.wires import Parents, Wire

ANY = "none_failed_min_one_success"
_MAX_ID_LENGTH = 250
_MAX_EDGES_INTO_CLAUSES = 200


class Wiring:
    def __init__(self, graph: Graph, failures: Failures, report: Report) -> None:
        self.graph = graph
        self.failures = failures
        self.report = report
        self.wires: dict[str, Wire] = {}
        self._reached_through: dict[Node, int] = {}
        self._shared_joins: dict[tuple[Node, ...], str] = {}

    def add_node(self, node: Node) -> None:
        rule, parents = self._rule_and_parents(node)
        self.wires[node.id] = Wire(node.id, node.task, parents, rule, node)
        self._reached_through[node] = self._arms_above(node.ways())

    def add_helper(
        self, helper_id: str, task: PlannedTask | None, rule: str, parents: Parents
    ) -> str:
        if len(helper_id) > _MAX_ID_LENGTH:
            helper_id = helper_id[: _MAX_ID_LENGTH - 8] + _digest(helper_id)
        if helper_id in self.graph.nodes:
            report_taken_id(self.graph.nodes[helper_id], self.report)
        self.wires.setdefault(helper_id, Wire(helper_id, task, parents, rule))
        return helper_id

    def plain_parent(self, source: Node) -> str:
        """A task that ends when `source` has, and that never skips its children by itself."""
        if source.decision is None:
            return source.id
        stop_id = f"{source.id}__{'open' if source.is_gate else 'done'}"
        return self.add_helper(stop_id, source.task, "all_success", {source.id: None})

    def _rule_and_parents(self, node: Node) -> tuple[str, Parents]:
        if node.fixed_wiring:
            return node.fixed_wiring[0], dict.fromkeys(node.fixed_wiring[1])
        ways = node.ways()
        if node.written_rule:
            chosen_by = [way for way in ways if way.source.is_branch and way.arms]
            return node.written_rule, self._edges(node, ways, direct=chosen_by)
        if len(node.clauses) == 1 and not node.waits:
            direct = ways if len(ways) == 1 else self._straight_to_the_join(ways)
            return "all_success" if len(ways) == 1 else ANY, self._edges(node, ways, direct)
        can_close = self.failures.can_close
        if not any(map(self.failures.can_all_close, node.clauses)):
            rule = "none_failed" if any(map(can_close, ways)) else "all_success"
            return rule, self._edges(node, ways)
        return "all_success", self._one_parent_a_clause(node)

    def _one_parent_a_clause(self, node: Node) -> Parents:
        lone = [clause[0] for clause in node.clauses if len(clause) == 1]
        lone += [way for way in node.waits if not self.failures.can_close(way)]
        direct = [way for way in lone if way.arms and self._is_skipped_unless_chosen(node, way)]
        parents = self._edges(node, lone, direct)
        joins = [clause for clause in node.clauses if len(clause) > 1]
        is_wide = sum(map(len, joins)) > _MAX_EDGES_INTO_CLAUSES
        for number, clause in enumerate(joins, start=1):
            edges = (
                self._through_shared_joins(node, clause) if is_wide else self._edges(node, clause)
            )
            parents[self.add_helper(f"{node.id}__any_{number}", node.task, ANY, edges)] = None
        if waits := [way for way in node.waits if self.failures.can_close(way)]:
            edges = self._edges(node, waits)
            parents[self.add_helper(f"{node.id}__after", node.task, "none_failed", edges)] = None
        return parents

    def _through_shared_joins(self, node: Node, clause: list[Way]) -> Parents:
        """Two arms of n tasks make 2n clauses that each hold a whole arm: join each arm once."""
        arms: dict[int, list[Way]] = {}
        for way in clause:
            arms.setdefault(way.outcomes, []).append(way)
        edges = self._edges(node, [ways[0] for ways in arms.values() if len(ways) == 1])
        for ways in (ways for ways in arms.values() if len(ways) > 1):
            key = (node, *(way.source for way in ways))
            if key not in self._shared_joins:
                name = f"{node.id}__any_of_{_digest(' '.join(way.source.id for way in ways))}"
                parents = self._edges(node, ways)
                self._shared_joins[key] = self.add_helper(name, node.task, ANY, parents)
            edges[self._shared_joins[key]] = None
        return edges

    def _edges(self, node: Node, ways: list[Way], direct: list[Way] | None = None) -> Parents:
        edges: Parents = {}
        for way in ways:
            source = way.source
            if source.decision is None or (direct and way in direct):
                edges[source.id] = None if source.is_gate else way.arms
            elif way.arms is None or source.is_gate:
                edges[self.plain_parent(source)] = None
            else:
                stop_id = _stop_id(source, node)
                edges[
                    self.add_helper(stop_id, source.task, "all_success", {source.id: way.arms})
                ] = None
        return edges

    def _straight_to_the_join(self, ways: list[Way]) -> list[Way]:
        """The branch, if the other ways are arms of it that are sure to succeed once chosen."""
        choices = [way for way in ways if way.source.decision]
        if len(choices) != 1 or choices[0].source.is_gate or choices[0].arms is None:
            return []
        branch = choices[0].source
        is_sure = all(
            isinstance(way.opener, Choice) and way.opener.source is branch for way in ways
        )
        return choices if is_sure else []

    def _is_skipped_unless_chosen(self, node: Node, choice: Way) -> bool:
        """False if the node also descends from an arm that does not name it."""
        if choice.source.is_gate:
            return True
        space, branch_id = self.graph.space, choice.source.id
        above = self._arms_above([way for way in node.ways() if way is not choice])
        return not above & space.field(branch_id) & ~space.bits(branch_id, choice.arms)

    def _arms_above(self, ways: list[Way]) -> int:
        space, arms = self.graph.space, 0
        for way in ways:
            arms |= self._reached_through[way.source]
            if way.source.decision:
                source_id = way.source.id
                arms |= space.bits(source_id, way.arms) if way.arms else space.field(source_id)
        return arms


def _digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:8]


def _stop_id(branch: Node, target: Node) -> str:
    if branch.role == "condition" and branch.task:
        return f"{branch.task.id}__else"
    return f"{branch.id}__to__{target.id.replace('.', '__')}"
