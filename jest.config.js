import { availableParallelism } from 'node:os';
import { swcOptions } from './test/support/jest/swc-options.js';

// As the server does. GraphQL's development checks would take a sixth of each start.
process.env.NODE_ENV = 'production';

const shared = {
  globalSetup: '<rootDir>/test/support/jest/setup.js',
  globalTeardown: '<rootDir>/test/support/jest/teardown.js',
  testRunner: '<rootDir>/test/support/jest/runner.js',
  modulePathIgnorePatterns: ['<rootDir>/dist/'],
  // The rest is for Jest's sandbox, which --coverage and --watch use.
  extensionsToTreatAsEsm: ['.ts'],
  testEnvironmentOptions: { customExportConditions: ['source', 'node'] },
  moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': '$1' },
  transform: { '\\.ts$': ['@swc/jest', swcOptions] },
};

export default {
  testTimeout: 60_000,
  // Much of a test's time is spent waiting for its database, so there are more workers than cores.
  maxWorkers: availableParallelism() + 1,
  // A worker keeps what each test file left in its variables.
  workerIdleMemoryLimit: '1500MB',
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
