"""The pytest plugin. Every pytest run loads it, so it imports the rest only when it is used."""
