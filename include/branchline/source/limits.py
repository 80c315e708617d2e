"""How much a config may hold."""

MAX_BYTES = 10_000_000
MAX_DEPTH = 100
MAX_NODES = 1_000_000
"""Keys, values, lists and mappings, with aliases expanded."""
MAX_EXPANDED_TEXT = 100_000_000
"""Characters, with aliases expanded."""
MAX_TASKS = 20_000

TOO_DEEP = f"the file is nested more than {MAX_DEPTH} levels deep"
