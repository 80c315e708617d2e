scenarios:
  first task:
    mocks:
      base_task: {json: {next_task_number: 1}}
      task1: {status: 200}
    expect:
      ran: [task1, complete_task]
      skipped: [task2, task3]
      requests:
        base_task: {method: GET, path: /airflow/base-task, count: 1}
        task1: {method: GET, path: /airflow/dummy-task1, count: 1}
      results: {complete_task: done}

  second task, after a passing 503:
    at: 2026-03-02T08:00:00+09:00
    mocks:
      base_task: {json: {next_task_number: 2}}
      task2: [{status: 503}, {json: {ok: true}}]
    expect:
      ran: [task2, complete_task]
      skipped: [task1, task3]
      requests:
        task2: {path: /airflow/dummy-task2, count: 2}
      results:
        task2: {json: {ok: true}}

  third task:
    mocks:
      base_task: {json: {next_task_number: 3}}
      task3: {status: 200}
    expect:
      ran: [task3, complete_task]
      skipped: [task1, task2]
      requests:
        task3: {path: /airflow/dummy-task3, count: 1}

  a 404 fails the run:
    mocks:
      base_task: {status: 404}
    expect:
      state: failed
      errors: {base_task: "404"}
      upstream_failed: [branch_task, task1, task2, task3, complete_task]

  an unknown number fails the branch:
    mocks:
      base_task: {json: {next_task_number: 4}}
    expect:
      state: failed
      errors: {branch_task: "1, 2, 3"}
