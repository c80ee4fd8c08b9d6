# From the top of the tree: docker build --file deploy/docker/Dockerfile --tag clrtap .
FROM debian:12-slim AS build
COPY . /source
RUN /source/deploy/build-deb.sh

FROM debian:12-slim
RUN --mount=from=build,source=/source/build/deb,target=/packages \
    apt-get update -qq && \
    apt-get install -y --no-install-recommends /packages/clrtap_*.deb && \
    rm -rf /var/lib/apt/lists/*
COPY deploy/docker/clrtap.yaml /etc/clrtap/clrtap.yaml
COPY deploy/docker/prepare-app.sh /usr/bin/clrtap-prepare-app
EXPOSE 10464
# As root, because apps of other users register only with root's session daemon.
ENTRYPOINT ["clrtap"]
CMD ["run", "--config", "/etc/clrtap/clrtap.yaml"]
