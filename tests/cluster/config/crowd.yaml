max_active_runs: 100
params: {n: 0}
tasks:
  pick:
    branch: {if: params.n % 2 == 0, then: even, else: odd}
  even: {http: {conn_id: mock, endpoint: /even, json: {n: "{{ params.n }}"}}}
  odd: {http: {conn_id: mock, endpoint: /odd, json: {n: "{{ params.n }}"}}}
  join: {needs: [even, odd]}
