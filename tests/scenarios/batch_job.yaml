scenarios:
  the job ends and every result is published:
    at: 2026-03-02T08:00:00Z
    mocks:
      submit: {status: 202, json: {id: job-7}}
      wait: [{json: {state: running}}, {status: 503}, {json: {state: done}}]
      results:
        - json: {items: [{id: 1}, {id: 2}], next: c2}
        - json: {items: [{id: 3}], next: null}
      publish: {json: {published: true}}
    expect:
      ran: [results, publish]
      skipped: [give_up, notify]
      requests:
        submit: {method: POST, json: {day: 2026-03-02, kind: export}, count: 1}
        wait: {path: /jobs/job-7, count: 3}
        results:
          - {path: /jobs/job-7/results, query: {after: null}}
          - {path: /jobs/job-7/results, query: {after: c2}}
        publish:
          - {method: POST, path: /results/1/publish}
          - {method: POST, path: /results/2/publish}
          - {method: POST, path: /results/3/publish}

  the job has no results:
    mocks:
      submit: {status: 202, json: {id: job-7}}
      wait: {json: {state: done}}
      results: {json: {items: []}}
    expect:
      skipped: [notify]
      requests: {publish: {count: 0}}

  the job fails:
    mocks:
      submit: {status: 202, json: {id: job-7}}
      wait: {json: {state: failed}}
      notify: {status: 204}
    expect:
      state: failed
      skipped: [results, publish]
      requests:
        notify: {json: {text: batch_job failed at give_up}}

  the job is refused:
    mocks:
      submit: {status: 422, json: {error: unknown kind}}
      notify: {status: 204}
    expect:
      state: failed
      errors: {submit: unknown kind}
      requests:
        notify: {json: {text: batch_job failed at submit}}

  the job never ends:
    mocks:
      submit: {status: 202, json: {id: job-7}}
      wait: {json: {state: running}, headers: {Retry-After: 1800}}
      notify: {status: 204}
    expect:
      state: failed
      errors: {wait: still false after poll_timeout}
