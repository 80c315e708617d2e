"""The `bash` kind."""

from branchline.spec.base import Kind
from branchline.spec.scalars import Templated


class Bash(Kind):
    """Run a shell command. Its result is the last line that it prints."""

    command: Templated
    """The command."""
