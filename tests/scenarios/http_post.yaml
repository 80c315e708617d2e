scenarios:
  the reply says success:
    mocks:
      process: {json: {status: success}}
    expect:
      ran: [process]
      requests:
        process:
          method: POST
          url: http://localhost:8000/airflow/process
          json: {input1: 1, input2: 2}
          count: 1

  a failed check is retried:
    at: 2026-03-02T09:00
    mocks:
      process: [{json: {status: busy}}, {json: {status: success}}]
    expect:
      tries: {process: 2}

  the retries run out:
    mocks:
      process: {json: {status: error}}
    expect:
      state: failed
      errors: {process: response_check}
      tries: {process: 4}
      requests: {process: {count: 4}}
