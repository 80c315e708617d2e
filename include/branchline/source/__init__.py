"""Bytes to values with positions: finding files, reading them and merging defaults."""
