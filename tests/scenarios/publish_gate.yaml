scenarios:
  published:
    expect:
      results: {build: built, upload: uploaded}

  held back:
    params: {publish: false}
    at: 2026-03-02
    expect:
      ran: [gate]
      skipped: [build, upload]
