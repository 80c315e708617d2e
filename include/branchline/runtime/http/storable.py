"""Refuses a result that XCom would reject, or would hand back as something other than data.

Left to Airflow, some of these fail only on a real worker or only on PostgreSQL, with a message that
names no cause, and the retry sends the request again.
"""

from __future__ import annotations

import math
import re
from typing import Any

from branchline.runtime.http.errors import PermanentError

_BAD_CHARACTER = re.compile("[\0\ud800-\udfff]")


def check_storable(result: Any) -> None:
    if problem := _problem(result):
        raise PermanentError(
            f"The request succeeded, but Airflow cannot store its result: `result{problem}. "
            "Keep only what later tasks need, with `select`; `response.text` is the whole body."
        )


def _problem(value: Any) -> str | None:
    """The path to the first such value, and what is wrong with it."""
    if isinstance(value, str):
        if not value.isprintable() and _BAD_CHARACTER.search(value):
            return "` holds a NUL character or half of a surrogate pair"
    elif isinstance(value, dict):
        if (
            "__classname__" in value
            or "__id__" in value
            or ("__var" in value and "__type" in value)
        ):
            return "` has keys that make Airflow build a Python object of it"
        for key, item in value.items():
            if problem := _problem(item):
                return f".{key}{problem}"
    elif isinstance(value, list):
        for index, item in enumerate(value):
            if problem := _problem(item):
                return f"[{index}]{problem}"
    elif _is_too_large(value):
        return "` is a number that does not fit in 64 bits"
    return None


def _is_too_large(value: Any) -> bool:
    if isinstance(value, int):
        return not -(2**63) <= value < 2**64
    return isinstance(value, float) and math.isinf(value)
