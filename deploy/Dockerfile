# An image with the binary and no tools. Build it from the repository's root:
#
#     docker build --file deploy/Dockerfile --tag synsema .

FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked

FROM debian:bookworm-slim
# The certificates are for HTTPS and PostgreSQL, and curl is for a health check.
# Their versions are not pinned, since Debian removes a version once it has been patched.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates curl \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --home-dir /var/lib/synsema synsema \
    && install --directory --owner synsema --group synsema --mode 700 /var/lib/synsema
COPY --from=build /source/target/release/synsema /usr/local/bin/synsema

# A number, so that Kubernetes can tell that it is not root.
USER 10001:10001
ENV SYNSEMA_STATE_DIR=/var/lib/synsema/state SYNSEMA_AUDIT_DIR=/var/lib/synsema/ledgers
# Commands find the toolbox at /srv/.lampson/tools with no `--dir`.
WORKDIR /srv
ENTRYPOINT ["synsema"]
CMD ["--help"]
