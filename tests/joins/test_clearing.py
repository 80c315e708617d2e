"""Clearing a task that a branch did not choose skips it again."""

from branchline.build import build_dag
from branchline.testing.runner import run_dag
from tests.planning import plan_of

CONFIG = """
tasks:
  pick: {branch: {if: 1 > 2, then: [direct, behind_a_stop], else: chosen}}
  other: {branch: {if: 1 > 2, then: behind_a_stop}}
  chosen: {}
  direct: {http: {conn_id: api, endpoint: /direct}}
  behind_a_stop: {http: {conn_id: api, endpoint: /behind}}
  further: {needs: direct, http: {conn_id: api, endpoint: /further}}
"""
UNCHOSEN = {"direct", "behind_a_stop", "further"}


def test_a_cleared_task_that_was_not_chosen_is_skipped_again(tmp_path, httpserver):
    from airflow.models.dagbag import DBDagBag
    from airflow.models.dagrun import DagRun
    from airflow.models.taskinstance import clear_task_instances
    from airflow.utils.session import create_session
    from sqlalchemy import select

    dag = build_dag(plan_of(tmp_path, CONFIG), tmp_path.parent)
    assert run_dag(dag, connections={"api": httpserver.url_for("/")}).skipped == UNCHOSEN

    with create_session() as session:
        run = session.scalars(select(DagRun)).one()
        skipped = run.get_task_instances(state=["skipped"], session=session)
        clear_task_instances(skipped, session, dag_run_state="running")
        session.commit()
        assert not run.get_task_instances(state=["skipped"], session=session)
        run.dag = DBDagBag().get_dag_for_run(run, session=session)
        to_run = [each for _ in UNCHOSEN for each in run.update_state(session=session)[0]]
        again = {each.task_id for each in run.get_task_instances(["skipped"], session=session)}

        assert (to_run, run.state) == ([], "success")
    assert again >= UNCHOSEN
    assert httpserver.log == []
