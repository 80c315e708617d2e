# Adds Redis and two Celery workers:
#
#   docker compose -f docker-compose.yaml -f docker-compose.celery.yaml up
x-celery: &celery
  environment:
    AIRFLOW__CORE__EXECUTOR: CeleryExecutor
    AIRFLOW__CELERY__BROKER_URL: redis://redis:6379/0
    AIRFLOW__CELERY__RESULT_BACKEND: redis://redis:6379/1
    AIRFLOW__CELERY__WORKER_CONCURRENCY: "4"

x-worker: &worker
  <<: *celery
  # A worker is the scheduler's container with another command.
  extends: {file: docker-compose.yaml, service: scheduler}
  depends_on:
    api-server: {condition: service_healthy}
    redis: {condition: service_healthy}

services:
  redis:
    image: redis:7.2
    restart: unless-stopped
    healthcheck:
      test: [CMD, redis-cli, -u, "redis://localhost:6379", ping]
      interval: 5s

  api-server: *celery
  dag-processor: *celery
  triggerer: *celery
  scheduler:
    <<: *celery
    depends_on:
      redis: {condition: service_healthy}

  worker-1:
    <<: *worker
    command: [airflow, celery, worker, --skip-serve-logs, --celery-hostname, worker-1, --pid, /tmp/worker-1.pid]
    healthcheck:
      test: [CMD, celery, --app, airflow.providers.celery.executors.celery_executor.app, inspect, ping, --destination, celery@worker-1]

  worker-2:
    <<: *worker
    command: [airflow, celery, worker, --skip-serve-logs, --celery-hostname, worker-2, --pid, /tmp/worker-2.pid]
    healthcheck:
      test: [CMD, celery, --app, airflow.providers.celery.executors.celery_executor.app, inspect, ping, --destination, celery@worker-2]
