"""What the configs in these tests name."""

from airflow.sdk import BaseOperator, task
from airflow.timetables.simple import NullTimetable


def send(to, subject="report", *, ds, urgent=False):
    return to, subject, ds, urgent


@task
def decorated(size):
    return size


def each(item, **context):
    return item


NOT_A_FUNCTION = 3


class Unregistered(NullTimetable):
    pass


class Exits(BaseOperator):
    def __init__(self, **arguments):
        raise SystemExit(3)
