import { defineConfig } from 'vitest/config';

/** These start whole deployments as processes, kill them, or drive a browser. `npm run test:system` runs them. */
const system = [
  'test/chaos/*.test.ts',
  'test/console/console.test.ts',
  'test/service/cluster.test.ts',
  'test/evals/{commands,experiments}.test.ts',
];

const shared = {
  globalSetup: ['test/support/global-setup.ts'],
  testTimeout: 60_000,
  hookTimeout: 60_000,
  // Files share their imports, and many spend their time waiting for other processes.
  isolate: false,
  maxWorkers: 3,
};

export default defineConfig({
  test: {
    projects: [
      { test: { ...shared, name: 'core', include: ['test/**/*.test.ts'], exclude: system } },
      { test: { ...shared, name: 'system', include: system } },
    ],
  },
});
