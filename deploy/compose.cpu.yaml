# One container: the small model or a server of yours, SQLite, and embedded Qdrant.
#   docker compose -f deploy/compose.cpu.yaml up --detach
name: tact

services:
  tact:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    restart: unless-stopped
    init: true
    env_file:
      - path: ../.env
        required: false
    environment:
      TACT_HOME: /data
      HF_HOME: /models
      TACT_WEBHOOK_HOST: 0.0.0.0
    extra_hosts:
      - host.docker.internal:host-gateway # For an Ollama on the host. Give it OLLAMA_CONTEXT_LENGTH=16384.
    ports:
      - 127.0.0.1:8737:8737
    volumes:
      - data:/data
      - models:/models

volumes:
  data:
  models:
