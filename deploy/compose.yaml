# Two replicas that answer signed calls, and the PostgreSQL that holds their store. See docs/deploying.md.
name: synsema

x-replica: &replica
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  command:
    - tools
    - serve
    - --http=0.0.0.0:8700
    - --url=https://tools.shop.example/
    - --secret-env=SIGNING_SECRET
    - --ops=0.0.0.0:9700
    - --log-format=json
  environment:
    SYNSEMA_TOOLBOX: shop
    SYNSEMA_SECRETS_DIR: /run/secrets
  secrets: [SYNSEMA_STORE, SIGNING_SECRET]
  volumes:
    - ./tools:/srv/.lampson/tools:ro
    # The ledgers of `spend` and `reveal`. With no name, each replica gets a volume of its own.
    - /var/lib/synsema
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # It reaps the processes that a tool's command leaves behind.
  init: true
  restart: unless-stopped
  # A call may wait for 30 seconds, and then run for 60.
  stop_grace_period: 100s
  # Not /readyz, since a restart mends neither a missing approval nor a database that is away.
  healthcheck:
    test: [CMD, curl, --fail, --silent, "http://127.0.0.1:9700/healthz"]
    interval: 10s
  depends_on:
    postgres:
      condition: service_healthy

services:
  replica-1:
    <<: *replica
    ports: ["127.0.0.1:8711:8700", "127.0.0.1:9711:9700"]

  replica-2:
    <<: *replica
    ports: ["127.0.0.1:8712:8700", "127.0.0.1:9712:9700"]

  postgres:
    image: postgres:15
    environment:
      POSTGRES_USER: synsema
      POSTGRES_PASSWORD_FILE: /run/secrets/POSTGRES_PASSWORD
    secrets: [POSTGRES_PASSWORD]
    volumes:
      - store:/var/lib/postgresql/data
    restart: unless-stopped
    # Over TCP, since the image first starts a server that has only a socket.
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=synsema]
      interval: 2s
      retries: 30

# ./make-secrets writes these.
secrets:
  POSTGRES_PASSWORD:
    file: secrets/POSTGRES_PASSWORD
  SIGNING_SECRET:
    file: secrets/SIGNING_SECRET
  SYNSEMA_STORE:
    file: secrets/SYNSEMA_STORE

volumes:
  store:
