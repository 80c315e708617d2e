# yaml-language-server: $schema=../schema/branchline.json
# A time window that crosses midnight, on Seoul's clock.
schedule: "@hourly"
timezone: Asia/Seoul
start_date: 2021-01-01
tasks:
  is_night:
    branch:
      if: run.between('22:00', '06:00')
      then: full_load
      else: light_load
  full_load: {bash: echo full}
  light_load: {bash: echo light}
