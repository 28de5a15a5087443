import { execSync } from 'node:child_process';
import { chmodSync, rmSync, writeFileSync } from 'node:fs';

const run = (command) => execSync(command, { stdio: ['ignore', process.stderr, process.stderr] });

rmSync('dist', { recursive: true, force: true });
run('nest build');
run('vite build apps/web --logLevel warn');
chmodSync('dist/apps/server/src/main.js', 0o755);
// Written last, so that ensure-built.js never takes half a build for a whole one.
writeFileSync('dist/.built', '');
