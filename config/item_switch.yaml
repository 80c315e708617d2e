# yaml-language-server: $schema=../schema/branchline.json
# Item A runs one task; B and C run two.
schedule: 10 9 * * *
timezone: Asia/Seoul
start_date: 2021-01-01
params:
  item: {default: A, enum: [A, B, C]}
tasks:
  choose:
    branch:
      switch: params.item
      cases:
        A: task_a
        B: [task_b, task_c]
        C: [task_b, task_c]
  task_a: {python: include.items.handle, with: {step: a}}
  task_b: {python: include.items.handle, with: {step: b}}
  task_c: {python: include.items.handle, with: {step: c}}
