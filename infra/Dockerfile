# From the repository's root: docker build -f infra/Dockerfile -t lm-assay:0.1.0 .
FROM node:20-bookworm AS build
WORKDIR /app
COPY . .
RUN npm ci --ignore-scripts --no-audit --no-fund && npm run build && npm prune --omit=dev --ignore-scripts

# The full image has the certificate authorities that Temporal's client needs for TLS, and git.
FROM node:20-bookworm
ENV LM_ASSAY_HOME=/data/lm-assay HF_HOME=/data/huggingface XDG_CACHE_HOME=/data/cache
RUN install -d -o node -g node /data
WORKDIR /app
COPY --from=build /app/package.json ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
USER 1000
WORKDIR /data
ENTRYPOINT ["node", "/app/dist/src/cli/main.js"]
CMD ["worker"]
