# Described in docs/containers.md. No secret has a default: a service that needs one refuses to start without it.
name: unbundle

x-container: &container
  build: {context: ., dockerfile: docker/Dockerfile, target: cpu}
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-service: &service
  <<: *container
  restart: unless-stopped
  # Requests, then jobs, each get UNBUNDLE_SHUTDOWN_SECONDS to finish.
  stop_grace_period: 130s
  env_file: [{path: .env, required: false}]

x-gpu: &gpu
  build: {context: ., dockerfile: docker/Dockerfile, target: gpu}
  profiles: [gpu]
  deploy:
    resources:
      reservations:
        devices: [{driver: nvidia, device_ids: ["${GPU_DEVICE:-0}"], capabilities: [gpu]}]

x-trainer: &trainer
  <<: *container
  command: [train, --help]
  healthcheck: {disable: true}
  working_dir: /training
  user: ${TRAINER_USER:-1000:1000}
  environment: {HOME: /tmp, USER: unbundle, UNBUNDLE_DATA_DIR: /training/.unbundle}
  volumes: ["${TRAINING_DIR:-./training-data}:/training"]

x-listening: &listening
  # Inside the container these stay as they are, whatever .env says.
  UNBUNDLE_HOST: 0.0.0.0
  UNBUNDLE_PORT: "8000"
  UNBUNDLE_API_KEY: ${UNBUNDLE_API_KEY:-}
  UNBUNDLE_ADMIN_KEY: ${UNBUNDLE_ADMIN_KEY:-}

x-shared: &shared
  UNBUNDLE_DATABASE_URL: postgresql://unbundle@postgres/unbundle
  PGPASSWORD: ${POSTGRES_PASSWORD:-}
  UNBUNDLE_STORAGE_URL: ${UNBUNDLE_STORAGE_URL:-/shared}

x-replica: &replica
  <<: *service
  profiles: [scale-out]
  volumes: ["shared:/shared"]
  depends_on: {postgres: {condition: service_healthy}}

x-ports: &ports ["${PUBLISH:-127.0.0.1:${UNBUNDLE_PORT:-8000}}:8000"]

services:
  api:
    <<: *service
    environment: *listening
    ports: *ports
    volumes: ["data:/data"]

  api-gpu:
    <<: [*gpu, *service]
    environment: *listening
    ports: *ports
    volumes: ["data:/data"]

  trainer:
    <<: *trainer
    profiles: [train]

  trainer-gpu:
    <<: [*gpu, *trainer]
    profiles: [train-gpu]

  cluster-api:
    <<: *replica
    environment: {<<: [*listening, *shared], UNBUNDLE_RUN_JOBS: "false"}
    ports: *ports

  worker:
    <<: *replica
    command: [worker, --metrics-port, "9100"]
    environment: *shared
    deploy: {replicas: "${WORKER_REPLICAS:-2}"}
    healthcheck:
      test: [CMD, python, -c, "import socket; socket.create_connection(('127.0.0.1', 9100))"]

  postgres:
    image: postgres:15
    profiles: [scale-out]
    restart: unless-stopped
    environment: {POSTGRES_USER: unbundle, POSTGRES_PASSWORD: "${POSTGRES_PASSWORD:-}"}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, unbundle]
      interval: 5s

volumes:
  data:
  shared:
  postgres:
