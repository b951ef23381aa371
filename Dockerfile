# Any Debian image with Node.js and npm will do.
ARG BASE=docker.io/library/node:24-bookworm-slim

FROM $BASE AS build
WORKDIR /src
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts
COPY tsconfig.json ./
COPY scripts/build.js scripts/third-party.js scripts/
COPY src src
RUN node scripts/build.js

FROM $BASE
LABEL org.opencontainers.image.title=teardown org.opencontainers.image.licenses=Apache-2.0
# libvirt is reached through virsh, and qemu+ssh through ssh, which needs its user in /etc/passwd.
RUN apt-get update \
  && apt-get install --yes --no-install-recommends libvirt-clients openssh-client \
  && rm -rf /var/lib/apt/lists/* \
  && useradd --uid 65532 --user-group --no-create-home --home-dir /nonexistent --shell /usr/sbin/nologin teardown \
  && ln -s /opt/teardown/dist/main.js /usr/local/bin/teardown
COPY package.json LICENSE /opt/teardown/
COPY --from=build /src/dist /opt/teardown/dist
USER 65532:65532
ENTRYPOINT ["teardown"]
CMD ["--help"]
