# yaml-language-server: $schema=../schema/branchline.json
# Submit a job, poll it, branch on how it ended, page through its results and publish each.
params: {kind: export}
defaults:
  http: {conn_id: api}
tasks:
  submit:
    http:
      endpoint: /jobs
      headers: {Idempotency-Key: "{{ run.key }}"}
      json: {day: "{{ run.date }}", kind: "{{ params.kind }}"}
  wait:
    http:
      endpoint: /jobs/{{ tasks.submit.json.id }}
      until: response.json.state in ['done', 'failed']
      poll_interval: 5s
  outcome:
    branch: {switch: tasks.wait.json.state, cases: {done: results, failed: give_up}}
  results:
    http:
      endpoint: /jobs/{{ tasks.submit.json.id }}/results
      paginate:
        items: response.json.items
        cursor: {param: after, from: response.json.next}
  publish:
    for_each: tasks.results.items
    http: {method: POST, endpoint: "/results/{{ item.id }}/publish"}
  give_up: {bash: "echo Job {{ tasks.submit.json.id }} failed; exit 1"}
on_failure:
  notify:
    http:
      endpoint: /notifications
      json: {text: "batch_job failed at {{ run.failed | join(', ') }}"}
