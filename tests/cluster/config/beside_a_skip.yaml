# In plain Airflow `join` sees the skip before the failure, and hides it.
tasks:
  skips: {bash: exit 99}
  slow: {bash: sleep 5}
  fails_later: {needs: slow, bash: exit 1}
  join: {needs: [skips, fails_later]}
