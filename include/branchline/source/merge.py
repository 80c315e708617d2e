"""Inheritance: mappings merge deeply, lists replace, and `null` removes."""

from branchline.source.tree import Map, Seq


def merge(base: Map, override: Map) -> Map:
    """A new mapping. Neither input changes, so one DAG's override never reaches another."""
    merged = base.copy()
    merged.mark = override.mark
    for key, value in override.items():
        inherited = base.get(key)
        if value is None and key in base:
            del merged[key]
        elif isinstance(value, Map) and isinstance(inherited, Map):
            merged.take(key, override, merge(inherited, value))
        else:
            merged.take(key, override, value)
    return merged


def merge_dag(base: Map, override: Map) -> Map:
    """Like `merge`, for the top level of a config, where tags add up."""
    merged = merge(base, override)
    if base.get("tags") is not None and override.get("tags") is not None:
        tags = merged["tags"] = Seq(override.marks["tags"][1])
        for layer in (base, override):
            written = layer["tags"]
            tags.extend(written if isinstance(written, Seq) else [written])
            tags.marks += written.marks if isinstance(written, Seq) else [layer.marks["tags"][1]]
    return merged
