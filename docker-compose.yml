# See docs/deployment.md. NEO4J_PASSWORD has no default: set it in the environment or in .env.
name: circkg

x-circkg: &circkg
  build: .
  init: true
  restart: unless-stopped
  depends_on:
    neo4j:
      condition: service_healthy
  environment:
    NEO4J_URI: bolt://neo4j:7687
    NEO4J_PASSWORD: ${NEO4J_PASSWORD:?set NEO4J_PASSWORD, to 8 characters or more with no slash}
    CIRCKG_CRON: ${CIRCKG_CRON:-0 3 * * 1}
    # Where it is empty, the log has a random one.
    CIRCKG_TOKEN: ${CIRCKG_TOKEN:-}
    TZ: ${TZ:-UTC}
  ports:
    - 127.0.0.1:8642:8642
  volumes:
    - workspace:/data

services:
  neo4j:
    image: neo4j:5.26.30-community
    restart: unless-stopped
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?set NEO4J_PASSWORD, to 8 characters or more with no slash}
      NEO4J_server_memory_heap_max__size: 2g
      NEO4J_server_memory_pagecache_size: 2g
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_dbms_security_allow__csv__import__from__file__urls: "false"
      # A first load would otherwise leave gigabytes of log.
      NEO4J_db_tx__log_rotation_retention__policy: 256M size
      # Start again after a full disk has torn the log's last, uncommitted transaction.
      NEO4J_internal_dbms_tx__log_fail__on__corrupted__log__files: "false"
    ports:
      - 127.0.0.1:7474:7474
      - 127.0.0.1:7687:7687
    volumes:
      - graph:/data
    healthcheck:
      # The image takes every NEO4J_ variable for a setting, so the password cannot have one of its own.
      test: ["CMD-SHELL", "NEO4J_PASSWORD=\"$${NEO4J_AUTH#*/}\" cypher-shell --username neo4j 'RETURN 1'"]
      interval: 30s
      timeout: 20s
      retries: 5
      start_period: 2m

  circkg:
    <<: *circkg

  # In place of circkg: docker compose --profile gpu up circkg-gpu
  circkg-gpu:
    <<: *circkg
    profiles: [gpu]
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: 1
              capabilities: [gpu]

volumes:
  graph:
  workspace:
