- id: branchline-check
  name: branchline check
  description: Show every mistake in the Branchline configs, at its line.
  entry: branchline check
  # The project's own environment, which has the providers and modules that its configs name.
  language: system
  # All configs are checked: an edit to a function, a default or one id can break another file.
  files: ^(config|dags/config|include|plugins)/
  pass_filenames: false
