# The full image has the compiler that better-sqlite3 needs when it finds no prebuilt binary.
FROM node:22.22.0-bookworm AS build
WORKDIR /app
COPY . .
# The package's prepare script builds it.
RUN npm ci --no-audit --no-fund && npm prune --omit=dev --ignore-scripts --no-audit --no-fund

FROM node:22.22.0-bookworm-slim
ENV NODE_ENV=production
# Temporal's native client trusts the system's certificates, which the slim image lacks.
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates && rm -rf /var/lib/apt/lists/*
COPY --from=build /app/package.json /app/
COPY --from=build /app/node_modules /app/node_modules
COPY --from=build /app/dist /app/dist
COPY --from=build /app/templates /app/templates
# A project's tools import "stepwell", and find it in the folder above their own.
RUN mkdir /node_modules && ln -s /app /node_modules/stepwell && install -d -o node /project
USER node
WORKDIR /project
ENTRYPOINT ["node", "/app/dist/cli/main.js"]
CMD ["--help"]
