# docs/scaling.md says how to start this. Only the API and Prometheus are published, and only on loopback.
name: fieldlore

x-fieldlore: &fieldlore
  image: fieldlore
  build: { context: ../.., dockerfile: infra/deploy/Dockerfile }
  init: true
  restart: unless-stopped

x-settings: &settings
  FIELDLORE_KAFKA: kafka:9092
  FIELDLORE_PARTITIONS: 4
  FIELDLORE_BLOBS_URL: /blobs

services:
  api:
    <<: *fieldlore
    environment:
      <<: *settings
      FIELDLORE_HOST: 0.0.0.0
      FIELDLORE_PORT: 8000
      FIELDLORE_RUN_FAUST: "false"
      FIELDLORE_RUN_RAY: "false"
      FIELDLORE_CLICKHOUSE_URL: http://fieldlore:${STORE_PASSWORD:?give letters and digits}@clickhouse:8123
      FIELDLORE_QDRANT_URL: http://qdrant:6333
      FIELDLORE_QDRANT_API_KEY: ${STORE_PASSWORD}
    secrets: [{ source: token, target: /data/token, uid: "1000", mode: 0o400 }]
    volumes: [api:/data, blobs:/blobs]
    ports: ["127.0.0.1:8000:8000"]
    healthcheck: { test: [CMD, fieldlore, status], interval: 30s, start_period: 2m }
    depends_on:
      kafka: { condition: service_healthy }
      clickhouse: { condition: service_healthy }
      qdrant: { condition: service_started }

  faust:
    <<: *fieldlore
    command: [python, -m, fieldlore_streams.processors]
    environment: *settings
    scale: 2
    depends_on:
      kafka: { condition: service_healthy }

  ray:
    <<: *fieldlore
    command: [nice, python, -m, fieldlore_workers]
    environment:
      <<: *settings
      FIELDLORE_URL: http://api:8000
      FIELDLORE_TOKEN: ${FIELDLORE_TOKEN:?give an administrator's token}
    volumes: [ray:/data, blobs:/blobs]
    shm_size: 512m
    depends_on:
      kafka: { condition: service_healthy }

  kafka:
    image: apache/kafka:4.4.0
    restart: unless-stopped
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://127.0.0.1:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@127.0.0.1:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      # infra/fieldlore_infra/kafka.properties gives the reasons for these.
      KAFKA_LOG_FLUSH_INTERVAL_MESSAGES: 1
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_RETENTION_MINUTES: 5256000
      KAFKA_LOG_RETENTION_CHECK_INTERVAL_MS: 5000
    volumes: [kafka:/var/lib/kafka/data]
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, kafka:9092, --list]
      interval: 30s
      start_period: 1m

  clickhouse:
    image: clickhouse/clickhouse-server:26.12
    restart: unless-stopped
    environment:
      CLICKHOUSE_USER: fieldlore
      CLICKHOUSE_PASSWORD: ${STORE_PASSWORD}
    configs: [{ source: clickhouse, target: /etc/clickhouse-server/config.d/private.yaml }]
    volumes: [clickhouse:/var/lib/clickhouse]
    ulimits: { nofile: 262144 }
    healthcheck: { test: [CMD, wget, --quiet, --spider, "http://127.0.0.1:8123/ping"], interval: 10s }

  qdrant:
    image: qdrant/qdrant:v1.21.0
    restart: unless-stopped
    environment:
      QDRANT__TELEMETRY_DISABLED: "true"
      QDRANT__SERVICE__API_KEY: ${STORE_PASSWORD}
    volumes: [qdrant:/qdrant/storage]

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    secrets: [token]
    volumes: [./prometheus.yaml:/etc/prometheus/prometheus.yml:ro, prometheus:/prometheus]
    ports: ["127.0.0.1:9090:9090"]

configs:
  # No crash reports, and no logs of queries, which would outlive a withdrawal.
  clickhouse:
    content: |
      send_crash_reports: { enabled: false }
      query_log: { "@remove": remove }
      text_log: { "@remove": remove }
      logger: { level: warning }

secrets:
  token: { environment: FIELDLORE_TOKEN }

volumes: { api: {}, blobs: {}, clickhouse: {}, kafka: {}, prometheus: {}, qdrant: {}, ray: {} }
