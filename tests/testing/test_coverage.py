"""The coverage report."""

from branchline.testing.coverage import Coverage, taken_by

CONFIG = """
    params: {n: 1}
    tasks:
      route:
        branch:
          match: all
          rules:
            - {if: params.n > 0, then: gate}
            - {if: params.n < 5, then: extra}
          default: []
      gate: {short_circuit: params.n > 1}
      extra: {only_if: params.n == 1}
"""


def test_lists_each_outcome_that_was_not_taken_at_its_line(repo):
    repo.write("config/example.yaml", CONFIG)
    plan = repo.harness.subject("example").plan

    coverage = Coverage([plan], {"example": taken_by(repo.play("{}"))})

    assert sorted(" ".join(line.split()) for line in coverage.lines(untested=True)) == [
        "config/example.yaml:10:10: not taken: gate is true",
        "config/example.yaml:11:11: not taken: extra only_if is false",
        "config/example.yaml:9:7: not taken: route chooses default",
        "example 4/7 57%",
        "total 4/7 57%",
    ]
    assert coverage.reaches(57.1)
    assert not coverage.reaches(57.2)
