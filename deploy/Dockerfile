# From the root of a checkout: docker build -f deploy/Dockerfile -t registry.example/wproxy:0.1.0 .
ARG BASE=node:22-bookworm-slim

FROM ${BASE} AS build
WORKDIR /opt/wproxy
COPY package.json package-lock.json .npmrc ./
# Without their install scripts, ssh2's optional addons need no compiler. ssh2 works without them.
RUN npm ci --ignore-scripts
COPY LICENSE build.js tsconfig.json ./
COPY bin bin
COPY scripts scripts
COPY src src
RUN node build.js --package \
  && npm prune --omit=dev --omit=optional --ignore-scripts \
  && rm -r src build.js tsconfig.json package-lock.json .npmrc \
  && chmod -R a+rX .

FROM ${BASE}
RUN apt-get update \
  && apt-get install --yes --no-install-recommends tini \
  && rm -rf /var/lib/apt/lists/*
COPY --from=build /opt/wproxy /opt/wproxy
RUN ln -s /opt/wproxy/bin/wproxy.js /usr/local/bin/wproxy
# A number, so that Kubernetes can check runAsNonRoot. Any other user works too.
USER 1000
ENTRYPOINT ["tini", "--", "wproxy"]
CMD ["--help"]
