// Lets `npm start` and `npm test` work in a fresh clone. It runs before any dependency is installed.
import { execSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';

const modifiedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

function runIfStale(output, inputs, message, command) {
  if (inputs.every((input) => modifiedAt(input) <= modifiedAt(output))) return;
  console.error(message);
  execSync(command, { stdio: ['ignore', process.stderr, process.stderr] });
}

const sources = ['apps', 'libs', 'migrations']
  .flatMap((folder) => readdirSync(folder, { recursive: true }).map((path) => join(folder, path)))
  .filter((path) => !path.endsWith('.spec.ts'));

runIfStale(
  'node_modules/.package-lock.json',
  ['package-lock.json'],
  'Installing dependencies...',
  // Under `npm install --global` or `npm pack --dry-run`, those options would be inherited.
  'npm ci --include=dev --no-global --no-dry-run --no-audit --no-fund --loglevel=error',
);
runIfStale(
  'dist/.built',
  [...sources, 'package-lock.json', 'tsconfig.json'],
  'Building...',
  'npm run --silent build',
);
