# In plain Airflow `join` sees the skip before the failure, and hides it.
tasks:
  skips: {bash: exit 99}
  fails_later: {bash: sleep 5; exit 1}
  join: {needs: [skips, fails_later]}
