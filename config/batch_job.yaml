# Submit a job, poll it, branch on how it ended, and page through its results.
params:
  kind: export
tasks:
  submit:
    http:
      conn_id: api
      endpoint: /jobs
      headers: {Idempotency-Key: "{{ run.key }}"}
      json: {day: "{{ run.date }}", kind: "{{ params.kind }}"}
  wait:
    http:
      conn_id: api
      endpoint: /jobs/{{ tasks.submit.json.id }}
      until: response.json.state in ['done', 'failed']
      poll_interval: 5s
  outcome:
    branch: {switch: tasks.wait.json.state, cases: {done: results, failed: give_up}}
  results:
    http:
      conn_id: api
      endpoint: /jobs/{{ tasks.submit.json.id }}/results
      paginate:
        items: response.json.items
        cursor: {param: after, from: response.json.next}
  give_up: {bash: "echo Job {{ tasks.submit.json.id }} failed; exit 1"}
on_failure:
  notify:
    http:
      conn_id: api
      endpoint: /notifications
      json: {text: "batch_job failed at {{ run.failed | join(', ') }}"}
