"""A DAG's docs in Airflow's UI."""

from branchline.plan.model import Plan


def dag_docs(plan: Plan) -> str | None:
    return plan.spec.doc_md
