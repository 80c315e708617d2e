"""A task's own expressions, evaluated on a reply."""

from __future__ import annotations

from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

from branchline.expressions.evaluate import ExpressionError, MissingError, as_condition, render
from branchline.runtime.http.errors import PermanentError

if TYPE_CHECKING:
    from collections.abc import Iterator

    from branchline.expressions.evaluate import Names
    from branchline.runtime.http.reply import Reply


class Inspection:
    """When an expression fails, the error says what came back."""

    def __init__(self, reply: Reply, names: Names) -> None:
        self.reply = reply
        self._names = {**names, "response": reply.names()}

    def value(self, code: str) -> Any:
        with self._explained(PermanentError):
            return render(code, self._names)

    def optional_value(self, code: str) -> Any:
        with self._explained(PermanentError), suppress(MissingError):
            return render(code, self._names)
        return None

    def holds(self, code: str, failure: type[Exception] = PermanentError) -> bool:
        with self._explained(failure):
            return as_condition(render(code, self._names), code)

    @contextmanager
    def _explained(self, failure: type[Exception]) -> Iterator[None]:
        try:
            yield
        except ExpressionError as error:
            raise failure(f"{error}. {self.reply.describe()}") from None
