# In plain Airflow the gate overwrites the `upstream_failed` of `last` with `skipped`.
params: {open: false}
tasks:
  fails: {bash: exit 1}
  slow: {bash: sleep 5}
  gate: {needs: slow, short_circuit: params.open}
  last: {needs: [fails, gate]}
