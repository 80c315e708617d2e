"""The `python` kind."""

from branchline.spec.base import Kind
from branchline.spec.scalars import ImportPath

FUNCTION_KEYS = frozenset({"with", "args", "templates_dict", "show_return_value_in_logs"})


class Python(Kind):
    """Call a function. Its result is the return value."""

    function: ImportPath
    """The function's import path. It is imported when the task runs."""

    takes = FUNCTION_KEYS
