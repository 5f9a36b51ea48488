# docker build -f docker/Dockerfile --target cpu -t unbundle:cpu .
# docker build -f docker/Dockerfile --target gpu -t unbundle:gpu .

FROM python:3.12-slim-bookworm AS base
ENV PATH=/opt/unbundle/bin:$PATH \
    PIP_NO_CACHE_DIR=1 \
    PIP_DISABLE_PIP_VERSION_CHECK=1 \
    PYTHONUNBUFFERED=1 \
    HF_HOME=/opt/huggingface

FROM base AS build
RUN python -m venv /opt/unbundle
WORKDIR /source
COPY requirements.lock docker/install.sh /tmp/

# The wheel for the CPU is gigabytes smaller. The one on PyPI brings CUDA's libraries, so no CUDA base image is needed.
FROM build AS build-cpu
RUN pip install --constraint /tmp/requirements.lock --no-deps --index-url https://download.pytorch.org/whl/cpu torch
COPY . .
RUN sh /tmp/install.sh

FROM build AS build-gpu
RUN pip install --constraint /tmp/requirements.lock torch
COPY . .
RUN sh /tmp/install.sh

FROM base AS runtime
RUN useradd --uid 10001 --create-home unbundle && install -d -o unbundle -g unbundle -m 700 /data /shared
ENV UNBUNDLE_DATA_DIR=/data \
    UNBUNDLE_HOST=0.0.0.0 \
    HF_HUB_OFFLINE=1
USER 10001
WORKDIR /data
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=10s --start-period=120s \
    CMD ["python", "-c", "import os, http.client as h; c = h.HTTPConnection('127.0.0.1', int(os.getenv('UNBUNDLE_PORT') or 8000)); c.request('GET', '/ready'); exit(c.getresponse().status != 200)"]
ENTRYPOINT ["unbundle"]
CMD ["serve"]

FROM runtime AS gpu
COPY --from=build-gpu /opt /opt
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility \
    UNBUNDLE_DEVICE=cuda

FROM runtime AS cpu
COPY --from=build-cpu /opt /opt
