"""The config format, as strict pydantic models."""
