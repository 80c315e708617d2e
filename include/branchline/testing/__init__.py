"""Run DAGs through a real `dag.test()` on a private Airflow. Importing this does not import Airflow."""
