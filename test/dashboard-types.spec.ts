import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, it } from '@jest/globals';
import { packageRoot } from '#config';

const web = join(packageRoot, 'apps/web');
// Without CI's variables, which would turn its output into annotations.
const tada = (...args) =>
  promisify(execFile)(
    process.execPath,
    [join(packageRoot, 'node_modules/gql.tada/bin/cli.js'), ...args, '-c', join(web, 'tsconfig.json')],
    { env: {} },
  );

describe('the dashboard and schema.graphql', () => {
  it('have the same types (if not, run `npm run schema:types`)', async () => {
    const { stdout } = await tada('generate', 'output');

    expect(readFileSync(join(web, 'src/dashboard/api/schema-types.d.ts'), 'utf8').trim()).toBe(stdout.trim());
  });
});
