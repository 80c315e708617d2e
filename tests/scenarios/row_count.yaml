scenarios:
  some orders:
    mocks:
      count: {result: {value: 2}}
      summarise: {result: {row_count: 1}}
    expect:
      ran: [summarise]
      skipped: [no_orders]

  no orders:
    at: 2026-03-02
    mocks:
      count: {result: {value: 0}}
    expect:
      skipped: [summarise]
      results: {no_orders: No orders on 2026-03-02}
