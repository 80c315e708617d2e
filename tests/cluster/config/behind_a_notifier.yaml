# In plain Airflow the notifier is the only leaf, and its success is the run's.
tasks:
  work: {bash: exit 1}
on_failure:
  notify: {bash: echo told}
