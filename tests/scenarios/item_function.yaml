scenarios:
  item A:
    expect:
      skipped: [task_b, task_c]
      results: {task_a: step a handled item A}

  item B:
    params: {item: B}
    at: 2026-03-02T09:10
    expect:
      skipped: [task_a]
      results: {task_b: step b handled item B, task_c: step c handled item B}

  item C:
    params: {item: C}
    expect:
      ran: [task_b, task_c]
      skipped: [task_a]
