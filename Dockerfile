# An image with `bench` in it:
#
#   docker build -t bench .
#   docker run --rm --user "$(id -u):$(id -g)" -v "$PWD:/project" bench verify
#
# `bench claim --container IMAGE` does not need it: there `bench` mounts itself into your image.

ARG BUILDER=rust:1-bookworm
ARG BASE=debian:bookworm-slim

FROM ${BUILDER} AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked --bin bench

FROM ${BASE}
# git records a claim's source and gets it for a replay.
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates git \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /source/target/release/bench /usr/local/bin/bench
WORKDIR /project
ENTRYPOINT ["bench"]
CMD ["--help"]
