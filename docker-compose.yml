# Postgres, Temporal, its UI, the API and workers on one machine. See docs/operations.md.
name: stepwell

x-stepwell: &stepwell
  build: .
  init: true
  restart: unless-stopped
  volumes:
    # stepwell.yaml, the .env with your providers' keys, and your tools.
    - ${STEPWELL_PROJECT:-./deploy/project}:/project:ro
  depends_on:
    postgres: { condition: service_healthy }
    temporal-namespace: { condition: service_completed_successfully }
  healthcheck:
    test: [CMD, node, -e, "fetch('http://127.0.0.1:4700/healthz').then((reply) => process.exit(reply.ok ? 0 : 1))"]
    interval: 10s
    timeout: 8s
    start_period: 60s

x-connections: &connections
  TEMPORAL_ADDRESS: temporal:7233
  STEPWELL_DATABASE_URL: postgres://stepwell:${POSTGRES_PASSWORD:?Set it in .env}@postgres/stepwell

services:
  api:
    <<: *stepwell
    command: [serve, --no-worker, --host, 0.0.0.0, --temporal-ui-url, "http://localhost:8233"]
    environment:
      <<: *connections
      STEPWELL_API_KEY: ${STEPWELL_API_KEY:?Set it in .env}
      STEPWELL_CODEC_KEY: ${STEPWELL_CODEC_KEY:?Set it in .env}
    ports: ["127.0.0.1:4700:4700"]

  worker:
    <<: *stepwell
    command: [worker, --host, 0.0.0.0, --port, "4700"]
    environment: *connections
    # Longer than the worker's own drain of ten minutes.
    stop_grace_period: 11m

  postgres:
    image: postgres:16.10-bookworm
    restart: unless-stopped
    command: [postgres, -c, max_connections=300]
    environment:
      POSTGRES_USER: stepwell
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, which the image's first, temporary server does not listen on.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, stepwell]
      interval: 3s
      start_period: 60s

  temporal-schema:
    image: temporalio/admin-tools:1.31.0
    depends_on:
      postgres: { condition: service_healthy }
    environment:
      SQL_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
    volumes: ["./deploy/temporal-schema.sh:/temporal-schema.sh:ro"]
    entrypoint: [/bin/sh, /temporal-schema.sh]

  temporal:
    image: temporalio/server:1.31.0
    restart: unless-stopped
    depends_on:
      temporal-schema: { condition: service_completed_successfully }
    environment:
      DB: postgres12
      DB_PORT: "5432"
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: stepwell
      POSTGRES_PWD: ${POSTGRES_PASSWORD:?Set it in .env}
      BIND_ON_IP: 0.0.0.0
      DYNAMIC_CONFIG_FILE_PATH: /etc/temporal/config/dynamicconfig/stepwell.yaml
    volumes: ["./deploy/temporal.yaml:/etc/temporal/config/dynamicconfig/stepwell.yaml:ro"]
    ports: ["127.0.0.1:7233:7233"]
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "7233"]
      interval: 3s
      start_period: 120s

  temporal-namespace:
    image: temporalio/admin-tools:1.31.0
    depends_on:
      temporal: { condition: service_healthy }
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_NAMESPACE: default
    volumes: ["./deploy/temporal-namespace.sh:/temporal-namespace.sh:ro"]
    entrypoint: [/bin/sh, /temporal-namespace.sh]

  temporal-ui:
    image: temporalio/ui:2.49.1
    restart: unless-stopped
    depends_on:
      temporal: { condition: service_healthy }
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      # The browser calls this, so it is the API's address on the host.
      TEMPORAL_CODEC_ENDPOINT: http://localhost:4700/codec/${STEPWELL_CODEC_KEY:?Set it in .env}
    ports: ["127.0.0.1:8233:8080"]
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "8080"]
      interval: 10s

volumes:
  postgres:
