tasks:
  flaky: {bash: exit 1, allow_failure: true}
  next: {needs: flaky, bash: echo on}
on_failure:
  notify: {bash: echo told}
