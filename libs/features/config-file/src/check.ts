import { resolve } from 'node:path';
import { formatProblem } from './problem.js';

/** Returns a line for each problem that can be found without a database, or else a summary of the file. */
export async function checkConfigFile(path: string): Promise<{ problems: string[]; summary: string }> {
  const { readConfig } = await import('./reading/read-config.js');
  const { config, problems } = await readConfig(resolve(path), Date.now());
  const sections = Object.entries<unknown[]>(config?.written ?? {}).filter(([, list]) => list.length > 0);
  return {
    problems: problems.map((problem) => formatProblem(path, problem)),
    summary: sections.map(([section, list]) => `${section}: ${list.length}`).join(', ') || 'no entries',
  };
}
