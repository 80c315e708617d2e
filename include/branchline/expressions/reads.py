"""What an expression reads, found without running it."""

from dataclasses import dataclass
from functools import lru_cache

from jinja2 import nodes

from branchline.expressions.syntax import Expression, Template, parse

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


@lru_cache(maxsize=4096, typed=True)
def reads_of(code: Expression | Template) -> tuple[Read, ...]:
    """Every read of a name that `code` does not set itself. Raises `TemplateSyntaxError`."""
    finder = _Finder()
    finder.visit(parse(code), optional=False)
    return tuple(read for read in finder.reads if read.name not in finder.assigned)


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
        self.calls = 0

    def visit(self, node: nodes.Node, optional: bool, first_ran: int | None = None) -> None:
        root, keys = key_chain(node)
        match root:
            case nodes.Name(name=name, ctx="load"):
                self.reads.append(Read(name, keys, optional, first_ran))
            case nodes.Name(name=name):
                self.assigned.add(name)
            case nodes.Call(node=nodes.Name(name="first_ran"), args=arguments):
                call = self.calls = self.calls + 1
                for argument in arguments:
                    self.visit(argument, optional, call)
            case nodes.Filter() | nodes.Test() if root.name in _ALLOWS_MISSING:
                for child in root.iter_child_nodes():
                    self.visit(child, optional or child is root.node)
            case _:
                if isinstance(root, nodes.For):
                    self.assigned.add("loop")
                for child in root.iter_child_nodes():
                    self.visit(child, optional=False)
