# Airflow with the examples, for a developer's machine: `docker compose up`, then
# http://localhost:8080. The user is `admin`, and this prints the password:
#
#   docker compose exec api-server cat simple_auth_manager_passwords.json.generated
name: branchline

x-airflow: &airflow
  image: apache/airflow:3.4.1
  restart: unless-stopped
  environment:
    AIRFLOW__CORE__EXECUTOR: LocalExecutor
    AIRFLOW__CORE__EXECUTION_API_SERVER_URL: http://api-server:8080/execution/
    AIRFLOW__CORE__LOAD_EXAMPLES: "false"
    AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_USERS: admin:admin
    AIRFLOW__DATABASE__SQL_ALCHEMY_CONN: postgresql+psycopg2://airflow:airflow@postgres:5432/airflow
    AIRFLOW__SCHEDULER__ENABLE_HEALTH_CHECK: "true"
    AIRFLOW_CONN_API: '{"conn_type": "http", "host": "http://demo-api:8000"}'
    AIRFLOW_CONN_DB: postgres://airflow:airflow@postgres:5432/demo
    PYTHONPATH: /opt/airflow:/opt/airflow/include
  volumes:
    # Shared, so that every service has the logs, and the keys that `init` writes to airflow.cfg.
    - airflow-home:/opt/airflow
    - ./dags:/opt/airflow/dags:ro
    - ./include:/opt/airflow/include:ro
    - ./config:/opt/airflow/config:ro
  depends_on:
    init: {condition: service_completed_successfully}

x-health: &health
  interval: 15s
  timeout: 30s
  retries: 5
  start_period: 60s

services:
  postgres:
    image: postgres:16
    restart: unless-stopped
    environment:
      POSTGRES_USER: airflow
      POSTGRES_PASSWORD: airflow # No port is published: only these services reach it.
    volumes:
      - postgres-data:/var/lib/postgresql/data
      - ./include/demo_db.sql:/docker-entrypoint-initdb.d/demo_db.sql:ro
    healthcheck:
      <<: *health
      test: [CMD, pg_isready, --host, postgres, --port, "5432", --username, airflow]
      interval: 5s

  # Airflow's first command generates the Fernet key and the JWT secret.
  init:
    <<: *airflow
    command: [airflow, db, migrate]
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}

  api-server:
    <<: *airflow
    command: [airflow, api-server]
    ports:
      - 127.0.0.1:8080:8080
    healthcheck:
      <<: *health
      test: [CMD, curl, --fail, --silent, "http://localhost:8080/api/v2/monitor/health"]

  scheduler:
    <<: *airflow
    command: [airflow, scheduler]
    # Tasks run here, and one example calls the demo API at localhost.
    network_mode: service:demo-api
    healthcheck:
      <<: *health
      test: [CMD, curl, --fail, --silent, "http://localhost:8974/health"]

  dag-processor:
    <<: *airflow
    command: [airflow, dag-processor]
    healthcheck:
      <<: *health
      test: [CMD, airflow, jobs, check, --job-type, DagProcessorJob, --local]

  triggerer:
    <<: *airflow
    command: [airflow, triggerer]
    healthcheck:
      <<: *health
      test: [CMD, airflow, jobs, check, --job-type, TriggererJob, --local]

  demo-api:
    <<: *airflow
    entrypoint: [python, -m, include.demo_api, --host, 0.0.0.0, --port, "8000"]
    init: true
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      <<: *health
      test: [CMD, curl, --fail, --silent, "http://localhost:8000/health"]

volumes:
  airflow-home:
  postgres-data:
