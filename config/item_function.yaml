# yaml-language-server: $schema=../schema/branchline.json
# The same as item_switch, with a Python function making the choice.
schedule: 10 9 * * *
timezone: Asia/Seoul
start_date: 2021-01-01
params:
  item: {default: A, enum: [A, B, C]}
tasks:
  choose:
    branch:
      python: include.items.route
      targets: [task_a, task_b, task_c]
    with: {item: "{{ params.item }}"}
  task_a: {python: include.items.handle, with: {step: a}}
  task_b: {python: include.items.handle, with: {step: b}}
  task_c: {python: include.items.handle, with: {step: c}}
