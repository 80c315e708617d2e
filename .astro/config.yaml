project:
  name: branchline
