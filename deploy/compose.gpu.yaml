# Llama 3.3 70B behind vLLM on one 80 GB card, with PostgreSQL and Qdrant.
#   docker compose --env-file .env -f deploy/compose.gpu.yaml up --detach
# vLLM lets whoever reaches it load adapters and put it to sleep, so no port of it is published.
name: tact

x-model: &model ${TACT_MODEL:-unsloth/Llama-3.3-70B-Instruct-bnb-4bit}

x-gpu: &gpu
  resources:
    reservations:
      devices:
        - driver: nvidia
          count: 1
          capabilities: [gpu]

services:
  tact:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
      args:
        TORCH_INDEX: https://pypi.org/simple
        SYSTEM_PACKAGES: gcc libc6-dev
    restart: unless-stopped
    init: true
    deploy: *gpu # For the night's training.
    depends_on:
      postgres:
        condition: service_healthy
      qdrant:
        condition: service_started
    env_file:
      - path: ../.env
        required: false
    environment:
      TACT_HOME: /data
      HF_HOME: /models
      TACT_WEBHOOK_HOST: 0.0.0.0
      TACT_MODEL: *model
      TACT_VLLM: "true"
      OPENAI_BASE_URL: http://vllm:8000/v1
      QDRANT_URL: http://qdrant:6333
      DATABASE_URL: postgresql://tact@postgres/tact
      PGPASSWORD: ${POSTGRES_PASSWORD:-tact}
    ports:
      - 127.0.0.1:8737:8737
    volumes:
      - data:/data
      - models:/models

  vllm:
    build:
      dockerfile_inline: |
        FROM vllm/vllm-openai:v0.35.0
        RUN pip install --no-cache-dir vllm-bnb-plugin==0.0.3
    restart: unless-stopped
    deploy: *gpu
    ipc: host
    depends_on:
      - tact # Its image gives the data volume to its user.
    command:
      - *model
      - --gpu-memory-utilization=0.9
      - --enable-lora
      - --max-lora-rank=8
      - --max-loras=8
      - --max-model-len=32768
      - --enable-auto-tool-choice
      - --tool-call-parser=${VLLM_TOOL_PARSER:-llama3_json}
      - --enable-sleep-mode
    environment:
      VLLM_ALLOW_RUNTIME_LORA_UPDATING: "True"
      VLLM_SERVER_DEV_MODE: "1"
      VLLM_NO_USAGE_STATS: "1"
      HF_TOKEN: ${HF_TOKEN:-}
    volumes:
      - data:/data:ro
      - vllm:/root/.cache

  qdrant:
    image: qdrant/qdrant:v1.21.0
    restart: unless-stopped
    environment:
      QDRANT__TELEMETRY_DISABLED: "true"
    volumes:
      - qdrant:/qdrant/storage

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: tact
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-tact}
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=tact]
      interval: 10s
    volumes:
      - postgres:/var/lib/postgresql/data

volumes:
  data:
  models:
  vllm:
  qdrant:
  postgres:
