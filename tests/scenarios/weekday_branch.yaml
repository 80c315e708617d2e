scenarios:
  Monday in Seoul, still Sunday in UTC:
    at: 2026-03-01T23:00Z
    expect:
      skipped: [daily]
      results: {weekly: weekly report for 2026-03-02}

  Tuesday:
    at: 2026-03-03T08:00
    expect:
      skipped: [weekly]
      results: {daily: daily report for 2026-03-03}

  the weekend:
    at: 2026-03-07T08:00
    expect: {skipped: [weekly, daily]}

  a manual run has no logical date:
    expect: {ran: [which_day]}
