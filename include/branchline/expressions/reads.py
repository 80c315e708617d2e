"""What an expression reads, found without running it."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from jinja2 import nodes

from branchline.expressions.syntax import Expression, Template, parse, plain_chains

_ALLOWS_MISSING = frozenset({"default", "d", "defined", "undefined"})


@dataclass(frozen=True, slots=True)
class Read:
    """A name and the constant keys after it: `tasks.fetch.json` is `tasks`, `(fetch, json)`."""

    name: str
    keys: tuple[str | int, ...]
    optional: bool = False
    """It may be missing: the text gives it a `default` or asks whether it is defined."""
    first_ran: int | None = None
    """The arguments of one `first_ran` call share a number."""
    called: bool = False
    """Its last key is a method, as in `params.get('x')`."""


class Uses(NamedTuple):
    reads: tuple[Read, ...]
    filters: tuple[str, ...] = ()
    tests: tuple[str, ...] = ()


def reads_of(code: Expression | Template) -> tuple[Read, ...]:
    """Every read of a name that `code` does not set itself. Raises `TemplateSyntaxError`."""
    return uses_of(code).reads


@lru_cache(maxsize=4096, typed=True)
def uses_of(code: Expression | Template) -> Uses:
    if (chains := plain_chains(code)) is not None:
        return Uses(tuple(Read(name, tuple(keys)) for name, *keys in chains))
    finder = _Finder()
    finder.visit(parse(code), optional=False)
    reads = tuple(read for read in finder.reads if read.name not in finder.assigned)
    return Uses(reads, tuple(finder.filters), tuple(finder.tests))


def key_chain(node: nodes.Node) -> tuple[nodes.Node, tuple[str | int, ...]]:
    """Split `a.b['c']` into the node `a` and its constant keys."""
    keys: list[str | int] = []
    while True:
        if isinstance(node, nodes.Getattr):
            keys.append(node.attr)
        elif isinstance(node, nodes.Getitem) and isinstance(node.arg, nodes.Const):
            keys.append(node.arg.value)
        else:
            return node, tuple(reversed(keys))
        node = node.node


class _Finder:
    def __init__(self) -> None:
        self.reads: list[Read] = []
        self.assigned: set[str] = set()
        self.filters: list[str] = []
        self.tests: list[str] = []
        self.calls = 0

    def visit(
        self, node: nodes.Node, optional: bool, first_ran: int | None = None, called: bool = False
    ) -> None:
        root, keys = key_chain(node)
        match root:
            case nodes.Name(name=name, ctx="load"):
                self.reads.append(Read(name, keys, optional, first_ran, called))
            case nodes.Name(name=name):
                self.assigned.add(name)
            case nodes.Call(node=nodes.Name(name="first_ran")):
                call = self.calls = self.calls + 1
                for argument in root.iter_child_nodes(exclude=("node",)):
                    self.visit(argument, optional, call)
            case nodes.Call():
                for child in root.iter_child_nodes():
                    self.visit(child, optional=False, called=child is root.node)
            case nodes.Filter() | nodes.Test():
                (self.filters if isinstance(root, nodes.Filter) else self.tests).append(root.name)
                allows = root.name in _ALLOWS_MISSING
                for child in root.iter_child_nodes():
                    self.visit(child, allows and (optional or child is root.node))
            case nodes.Getitem():  # With a key that is worked out: `tasks.a[params.key]`.
                self.visit(root.node, optional, first_ran)
                self.visit(root.arg, optional=False)
            case _:
                self.assigned.update(_names_set_by(root))
                for child in root.iter_child_nodes():
                    self.visit(child, optional=False)


def _names_set_by(node: nodes.Node) -> tuple[str, ...]:
    if isinstance(node, nodes.Macro):
        return node.name, "caller", "kwargs", "varargs"
    return ("loop",) if isinstance(node, nodes.For) else ()
