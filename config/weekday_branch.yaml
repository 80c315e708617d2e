# yaml-language-server: $schema=../schema/branchline.json
# The weekday is Seoul's: Monday 08:00 there is Monday, though it is Sunday in UTC.
schedule: 0 8 * * *
timezone: Asia/Seoul
start_date: 2021-01-01
tasks:
  which_day:
    branch:
      rules:
        - {if: run.weekday == 'monday', then: weekly}
        - {if: "run.weekday in ['saturday', 'sunday']", then: []}
      default: daily
  weekly: {bash: "echo weekly report for {{ run.date }}"}
  daily: {bash: "echo daily report for {{ run.date }}"}
