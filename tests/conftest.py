from branchline.testing import home

# Before any test module imports Airflow, so that none of them sees the user's own.
home.isolate()
