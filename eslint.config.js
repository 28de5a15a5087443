import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

/** The libraries, from the lowest tier to the highest. Each may import only those that come before it. */
const libraries = Object.entries({
  platform: ['common', 'config', 'kubernetes', 'database', 'replicas', 'api', 'secrets'],
  core: ['clusters', 'processing', 'inventory', 'storage', 'collection', 'query', 'live'],
  features: [
    'auth',
    'backup',
    'incidents',
    'timeline',
    'notifications',
    'alerting',
    'diagnosis',
    'groups',
    'prices',
    'recommendations',
    'usage',
    'capacity',
    'export',
    'promql',
    'config-file',
  ],
}).flatMap(([tier, names]) => names.map((name) => `${tier}/${name}`));

/** The benchmark is held to the rules of the source. */
const tests = ['**/*.spec.ts', 'test/!(bench)/**/*.ts'];

/** The first entry matches every library, so that one that is missing from the list can import no other. */
const importOrder = ['*/*', ...libraries].map((library) => {
  const allowed = ['package', 'migrations', ...libraries.slice(0, Math.max(0, libraries.indexOf(library)))];
  return {
    files: [`libs/${library}/**/*.ts`],
    ignores: tests,
    rules: {
      'no-restricted-imports': [
        'error',
        {
          patterns: [
            {
              regex: `^#(?!(${allowed.join('|')})(/light)?$)`,
              message: 'A library may import only those that come before it in eslint.config.js.',
            },
            { regex: '^\\.\\./.*(src|apps|test)/', message: 'Import a library through its entry point.' },
          ],
        },
      ],
    },
  };
});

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
  importOrder,
);
