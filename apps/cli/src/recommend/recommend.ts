import { chosenClusterId } from '../api/clusters.js';
import { requireVisibility } from '../api/permissions.js';
import type { Session } from '../client-command.js';
import { EXIT, CommandError } from '../command-error.js';
import { render, type OutputOptions } from '../output/render.js';
import type { Terminal } from '../output/terminal.js';
import { bytes, cores, counted, decimal, signed } from '../output/units.js';
import { namespacesOf, type ScopeOptions } from '../scope-options.js';
import { columnsFor } from './columns.js';
import {
  fetchRecommendations,
  type RecommendationsResult,
  type Recommendation,
} from './fetch-recommendations.js';
import { kubectlCommands, titleOf, yamlDocuments, type Patched } from './patches.js';

export interface RecommendOptions extends OutputOptions, ScopeOptions {
  workload?: string;
  history?: string;
  risks?: boolean;
  limit?: number;
  patches?: 'kubectl' | 'yaml';
  context?: string;
}

async function printPatches(
  terminal: Terminal,
  rows: Recommendation[],
  { patches, context }: RecommendOptions,
): Promise<void> {
  const patched = rows.filter((row): row is Patched => row.patch !== null);
  const clusters = [...new Set(patched.map(({ workload }) => workload.cluster.name))].sort();
  // All the commands use one context, so a command for another cluster could patch a workload with the same name.
  if (patches === 'kubectl' && clusters.length > 1)
    throw new CommandError(
      `The kubectl commands must all be for one cluster. Name one of: ${clusters.join(', ')}.`,
      EXIT.usage,
    );
  terminal.print(patches === 'kubectl' ? await kubectlCommands(patched, context) : yamlDocuments(patched));

  for (const row of rows) {
    if (row.patch === null) terminal.note(`No patch for ${titleOf(row)}. ${row.reason}`);
    else if (row.managedBy !== null)
      terminal.note(`The patch for ${titleOf(row)} may be reverted by ${row.managedBy}.`);
  }
  if (patches === 'kubectl' && clusters[0] && !context)
    terminal.note(`Run these with ${clusters[0]} as kubectl's current context, or pass --context.`);
}

function summaryOf(result: RecommendationsResult): string {
  const both = (cpu: number, memory: number): string =>
    `${signed(cores)(cpu)} of CPU and ${signed(bytes)(memory)} of memory`;
  const { netMonthlySavings: savings } = result;
  const money =
    savings === null
      ? ''
      : `, which ${savings < 0 ? 'costs' : 'saves'} ${decimal(Math.abs(savings))} a month`;
  const totals = [
    `Freed: ${both(result.freedCpuCores, result.freedMemoryBytes)}.`,
    `Needed: ${both(result.neededCpuCores, result.neededMemoryBytes)}.`,
    `Net: ${both(result.netCpuCores, result.netMemoryBytes)}${money}.`,
  ].join(' ');
  return result.atRiskCount > 0
    ? `${totals} --risks lists ${counted(result.atRiskCount, 'container')} with too little CPU or memory.`
    : totals;
}

export async function recommend({ api, terminal }: Session, options: RecommendOptions): Promise<void> {
  const { clusterSelector, history, risks, limit = Infinity } = options;
  const namespaces = namespacesOf(options);
  const id = await chosenClusterId(api, options);
  const filter = { namespaces, name: options.workload, labelSelector: options.selector };
  await requireVisibility(api, { namespaces });
  const result = await fetchRecommendations(
    api,
    { id, clusterSelector, filter, history, atRisk: risks, withPatches: options.patches !== undefined },
    limit,
  );
  const rows = result.items;

  if (options.patches) await printPatches(terminal, rows, options);
  else terminal.print(await render(columnsFor(rows, { ...options, namespaces }), rows, options));

  if (rows.length === 0) terminal.note(risks ? 'No container is at risk.' : 'No workloads were found.');
  else if (!options.patches && !risks && rows.some(({ requests }) => requests))
    terminal.note(summaryOf(result));
}
