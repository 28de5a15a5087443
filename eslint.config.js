import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

/** What each library may import. Data flows clusters -> collection -> processing -> storage -> query. */
const allowedImports = {
  config: ['kubernetes/quantity'],
  postgres: [],
  kubernetes: [],
  cli: ['config/light', 'kubernetes', 'kubernetes/plain-text', 'kubernetes/trust'],
  database: ['config', 'migrations'],
  auth: ['config', 'database', 'api', 'kubernetes', 'clusters'],
  api: ['config', 'kubernetes'],
  processing: ['kubernetes'],
  replicas: ['config', 'database'],
  clusters: ['config', 'database', 'replicas', 'api', 'kubernetes'],
  backup: ['config/light', 'database/light', 'migrations', 'postgres', 'kubernetes/plain-text', 'clusters'],
  storage: ['config', 'database', 'kubernetes', 'processing'],
  collection: ['config', 'database', 'replicas', 'api', 'kubernetes', 'clusters', 'processing', 'storage'],
  query: ['config', 'api', 'kubernetes', 'clusters', 'processing', 'storage'],
  live: ['config', 'api', 'kubernetes', 'clusters', 'processing', 'query'],
  incidents: [
    'config',
    'database',
    'api',
    'kubernetes',
    'clusters',
    'processing',
    'storage',
    'collection',
    'query',
    'live',
  ],
  delivery: ['config', 'database', 'api', 'kubernetes', 'clusters'],
  alerting: [
    'config',
    'database',
    'api',
    'kubernetes',
    'clusters',
    'processing',
    'storage',
    'collection',
    'query',
    'incidents',
    'delivery',
  ],
  advice: [
    'config',
    'api',
    'kubernetes',
    'clusters',
    'processing',
    'storage',
    'collection',
    'query',
    'live',
    'incidents',
  ],
  export: [
    'config',
    'database',
    'auth',
    'api',
    'kubernetes',
    'clusters',
    'processing',
    'storage',
    'collection',
    'query',
    'delivery',
    'advice',
  ],
};

/** The benchmark is held to the rules of the source. */
const tests = ['**/*.spec.ts', 'test/*.ts', 'test/!(bench)/**/*.ts'];

const importDirection = Object.entries(allowedImports).map(([library, allowed]) => ({
  files: [`libs/${library}/**/*.ts`],
  ignores: tests,
  rules: {
    'no-restricted-imports': [
      'error',
      {
        patterns: [
          {
            regex: `^#(?!(${['package', ...allowed].join('|')})$)`,
            message: `Imports run one way: ${library} may use ${allowed.join(', ') || 'no other library'}.`,
          },
          { regex: '^\\.\\./.*(src|apps|test)/', message: 'Reach a library through its entry point.' },
        ],
      },
    ],
  },
}));

export default defineConfig(
  { ignores: ['**/dist', 'coverage', '**/schema-types.d.ts'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ['**/*.ts', '**/*.tsx'],
    ignores: tests,
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/no-extraneous-class': ['error', { allowWithDecorator: true }],
      // GraphQL types, entities and Kubernetes' models are classes that only declare the shape of plain objects.
      '@typescript-eslint/no-unsafe-class-instance-assignment': 'off',
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
    },
  },
  { files: tests, extends: [typescript.configs.recommended] },
  importDirection,
);
