# yaml-language-server: $schema=../schema/branchline.json
# An API's reply picks one of three calls, and a last task joins them.
schedule: 1h
start_date: 2021-01-01
tasks:
  base_task:
    http: {conn_id: api, endpoint: /airflow/base-task}
  branch_task:
    branch:
      switch: tasks.base_task.json.next_task_number
      cases: {1: task1, 2: task2, 3: task3}
  task1: {http: {conn_id: api, endpoint: /airflow/dummy-task1}}
  task2: {http: {conn_id: api, endpoint: /airflow/dummy-task2}}
  task3: {http: {conn_id: api, endpoint: /airflow/dummy-task3}}
  complete_task:
    needs: [task1, task2, task3]
    bash: echo done
