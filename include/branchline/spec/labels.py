"""How a value is matched to a case label."""

from collections.abc import Sequence
from typing import Any

from branchline.source.tree import BOOLEANS, NULLS, NUMBER, Unquoted


def canonical(label: str) -> str:
    """The label with YAML's other spellings of true, false and null made one."""
    if label in BOOLEANS:
        return label.lower()
    return "null" if label and label in NULLS else label


def matching_label(value: Any, labels: Sequence[str]) -> int | None:
    """The index of the label that `value` matches by its text."""
    if isinstance(value, str):
        matches = [label == value for label in labels]
    elif value is None or isinstance(value, bool):
        text = "null" if value is None else str(value).lower()
        matches = [canonical(label) == text for label in labels]
    elif str(value) in labels:
        return labels.index(str(value))
    else:
        # A number has lost its spelling by now: a reply's `1.10` is 1.1, and its `2.0` is 2.
        matches = [
            bool(NUMBER.fullmatch(text)) and Unquoted(text).value == value for text in labels
        ]
    return matches.index(True) if True in matches else None
