tasks:
  submit:
    http: {conn_id: mock, endpoint: /jobs, method: POST, select: response.json.id}
  wait:
    retries: 1
    retry_delay: 1s
    http:
      conn_id: mock
      endpoint: /jobs/{{ tasks.submit }}
      until: response.json.state == 'done'
      poll_interval: 2s
      timeout: 5m
  report: {bash: "echo {{ tasks.wait.json.state }}"}
