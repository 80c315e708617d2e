scenarios:
  the window opens at ten:
    at: 2026-03-02T22:00
    expect: {ran: [full_load], skipped: [light_load]}

  it is still open after midnight:
    at: 2026-03-02T18:00Z # 03:00 in Seoul
    expect: {ran: [full_load], skipped: [light_load]}

  it is closed at six:
    at: 2026-03-03T06:00
    expect: {ran: [light_load], skipped: [full_load]}

  a manual run has no logical date:
    expect: {ran: [is_night]}
