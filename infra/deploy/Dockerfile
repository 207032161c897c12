# From the repository's root: docker build --file infra/deploy/Dockerfile --tag fieldlore .
FROM python:3.14-slim AS build
ARG EXTRAS=ocr,speech,s3
WORKDIR /source
COPY . .
RUN python -m venv /opt/fieldlore \
    && /opt/fieldlore/bin/pip install --no-cache-dir --constraint constraints.txt ".[$EXTRAS]"

FROM python:3.14-slim
# OpenCV, which reads scans, links to these.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libgl1 libglib2.0-0 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 fieldlore \
    && install --directory --owner fieldlore --mode 700 /data /blobs
COPY --from=build /opt/fieldlore /opt/fieldlore
USER 1000
ENV PATH=/opt/fieldlore/bin:$PATH FIELDLORE_HOME=/data DO_NOT_TRACK=1 HF_HUB_DISABLE_TELEMETRY=1 RAY_USAGE_STATS_ENABLED=0
# With the models in the image, a container needs no way out.
RUN python -m fieldlore_workers.fetch
CMD ["fieldlore", "up"]
