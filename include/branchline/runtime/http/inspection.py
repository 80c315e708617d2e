"""A task's own expressions, evaluated on a reply."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from branchline.expressions.evaluate import ExpressionError, MissingError, as_condition, render
from branchline.runtime.http.errors import PermanentError

if TYPE_CHECKING:
    from branchline.expressions.evaluate import Names
    from branchline.runtime.http.reply import Reply


class Inspection:
    """When an expression fails, the error says what came back."""

    def __init__(self, reply: Reply, names: Names) -> None:
        self.reply = reply
        self._names = {**names, "response": reply.names()}

    def value(self, code: str, failure: type[Exception] = PermanentError) -> Any:
        try:
            return render(code, self._names)
        except ExpressionError as error:
            raise failure(f"{error}. {self.reply.describe()}") from None

    def optional_value(self, code: str) -> Any:
        try:
            return render(code, self._names)
        except MissingError:
            return None

    def holds(self, code: str, failure: type[Exception] = PermanentError) -> bool:
        return as_condition(self.value(code, failure), code)
