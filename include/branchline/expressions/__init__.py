"""The one expression language: Jinja in its sandbox."""
