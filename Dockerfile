ARG BASE=debian:bookworm-slim

FROM ${BASE} AS build
WORKDIR /src
COPY . .
RUN ./dev package --programs

FROM ${BASE}
# The package names the libraries that the programs link, so apt installs those and no more.
COPY --from=build /src/build/packages/throng_*.deb /tmp/
RUN apt-get update \
    && apt-get install --yes --no-install-recommends /tmp/throng_*.deb \
    && apt-get clean \
    && rm -rf /tmp/throng_*.deb /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --no-create-home --shell /usr/sbin/nologin throng \
    && install --directory --owner throng --group throng /data

# On this address the server refuses to start without credentials or THRONG_INSECURE=true.
ENV THRONG_LISTEN=0.0.0.0:50051 THRONG_DATA_DIR=/data
USER 10001:10001
VOLUME /data
EXPOSE 50051
HEALTHCHECK --interval=10s --timeout=3s --start-period=5m CMD ["throngctl", "health"]
STOPSIGNAL SIGTERM
CMD ["throng", "serve"]
