FROM node:24-bookworm-slim AS build
WORKDIR /app
COPY package.json package-lock.json .npmrc ./
COPY scripts/prepare.js scripts/
RUN npm ci --no-audit --no-fund
COPY . .
# The optional packages are the fallback PostgreSQL, which this image never starts.
RUN npm run build && npm ci --omit=dev --omit=optional --no-audit --no-fund

FROM node:24-bookworm-slim
WORKDIR /app
COPY --from=build /app/package.json /app/LICENSE /app/deploy/docker/healthcheck.js ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
RUN ln -s /app/dist/apps/server/src/main.js /usr/local/bin/kubetide && install -d -o node -g node -m 700 /data
ENV NODE_ENV=production KUBETIDE_LISTEN=0.0.0.0:4000 KUBETIDE_DATA_DIR=/data
# The user node, by number, so that Kubernetes can tell that it is not root.
USER 1000:1000
VOLUME /data
EXPOSE 4000
HEALTHCHECK --interval=15s --start-period=5m CMD ["node", "/app/healthcheck.js"]
ENTRYPOINT ["kubetide"]
CMD ["serve"]
