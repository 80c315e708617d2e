# For `astro dev start`, which mounts dags/ and include/ but not config/.
# Plain `docker compose` merges this file too; there the mount is only unused.
x-config: &config
  volumes:
    - ./config:/usr/local/airflow/config:ro

services:
  api-server: *config
  scheduler: *config
  dag-processor: *config
  triggerer: *config
