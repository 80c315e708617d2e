# yaml-language-server: $schema=../schema/branchline.json
# A POST to a whole URL, with no connection. It passes only if the reply says so.
schedule: "@hourly"
timezone: Asia/Tokyo
start_date: 2021-01-01
params:
  url: http://localhost:8000/airflow/process
defaults:
  retries: 3
  retry_delay: 5m
tasks:
  process:
    http:
      url: "{{ params.url }}"
      json: {input1: 1, input2: 2}
      response_check: response.json.status == 'success'
      log_response: true
