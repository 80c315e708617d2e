"""From a spec to a frozen graph: edges, joins, helper tasks and the paths through them."""
