import { availableParallelism } from 'node:os';

// As the server does. GraphQL's development checks would take a sixth of each start.
process.env.NODE_ENV = 'production';

const UNSANDBOXED = '<rootDir>/test/support/jest/unsandboxed';

const shared = {
  globalSetup: '<rootDir>/test/support/jest/setup.js',
  globalTeardown: '<rootDir>/test/support/jest/teardown.js',
  extensionsToTreatAsEsm: ['.ts'],
  testEnvironment: '<rootDir>/test/support/jest/environment.js',
  testEnvironmentOptions: { customExportConditions: ['source', 'node'] },
  moduleNameMapper: {
    '^(\\.{1,2}/.*)\\.js$': '$1',
    // These have hundreds of modules. Outside the sandbox, they are loaded once for all of a worker's files. A package
    // that registers classes or uses `instanceof Error` must stay inside.
    '^@kubernetes/client-node$': `${UNSANDBOXED}/kubernetes-client.js`,
    '^(es-toolkit|rxjs|zod)$': `${UNSANDBOXED}/$1.cjs`,
    '^rxjs/operators$': `${UNSANDBOXED}/rxjs-operators.cjs`,
  },
  modulePathIgnorePatterns: ['<rootDir>/dist/'],
  transform: {
    '\\.ts$': [
      '@swc/jest',
      {
        // The default is inline maps, which each test file would have to read and parse again.
        sourceMaps: true,
        jsc: {
          target: 'es2022',
          parser: { syntax: 'typescript', decorators: true },
          transform: { legacyDecorator: true, decoratorMetadata: true, useDefineForClassFields: false },
        },
      },
    ],
  },
};

export default {
  testTimeout: 60_000,
  // Much of a test's time is spent waiting for its database, so there are more workers than cores.
  maxWorkers: availableParallelism() + 1,
  // A worker keeps each test file's modules, and slows as its heap grows.
  workerIdleMemoryLimit: '600MB',
  projects: [
    {
      ...shared,
      displayName: 'default',
      testMatch: ['<rootDir>/{apps,libs,test}/**/*.spec.ts'],
      testPathIgnorePatterns: ['<rootDir>/test/(browser|cluster|faults)/'],
    },
    { ...shared, displayName: 'browser', testMatch: ['<rootDir>/test/browser/**/*.spec.ts'] },
    { ...shared, displayName: 'cluster', testMatch: ['<rootDir>/test/cluster/**/*.spec.ts'] },
    { ...shared, displayName: 'faults', testMatch: ['<rootDir>/test/faults/**/*.spec.ts'] },
  ],
};
