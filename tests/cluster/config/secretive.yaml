# The server echoes each request's headers, in a reply and in an error.
tasks:
  succeeds:
    http:
      conn_id: secret_api
      endpoint: /echo/200
      auth: bearer
      headers: {X-Shop: "{{ var.value.shop_token }}"}
      log_response: true
  fails:
    http:
      conn_id: secret_api
      endpoint: /echo/400
      auth: bearer
      query: {sign: "{{ conn.secret_api.password }}"}
  prints:
    bash: echo {{ conn.secret_api.password }} {{ var.value.shop_token }}
