# From the repository's root: docker build -f deploy/Dockerfile -t tact .
FROM python:3.11-slim-bookworm

# For a GPU, pass https://pypi.org/simple: its torch brings CUDA.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu

# Triton compiles kernels when they are first used, on a GPU only.
ARG SYSTEM_PACKAGES=""
RUN if [ -n "$SYSTEM_PACKAGES" ]; then \
        apt-get update && apt-get install -y --no-install-recommends $SYSTEM_PACKAGES \
        && rm -rf /var/lib/apt/lists/*; \
    fi
RUN pip install --no-cache-dir --index-url "$TORCH_INDEX" torch==2.13.0

COPY . /source
RUN pip install --no-cache-dir /source \
    && useradd --uid 1000 --create-home tact \
    && install --directory --owner tact --mode 700 /data /models

ENV TACT_HOME=/data HF_HOME=/models PYTHONUNBUFFERED=1
VOLUME ["/data", "/models"]
USER 1000
WORKDIR /home/tact

# The first start downloads the models.
HEALTHCHECK --interval=60s --timeout=20s --start-period=30m CMD ["tact", "health"]
ENTRYPOINT ["tact"]
CMD ["run"]
