# In plain Airflow the branch overwrites the `upstream_failed` of `left` with `skipped`.
params: {left: false}
tasks:
  fails: {bash: exit 1}
  slow: {bash: sleep 5}
  pick: {needs: slow, branch: {if: params.left, then: left, else: right}}
  left: {needs: fails}
  right: {}
