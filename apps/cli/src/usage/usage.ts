import { chosenClusterId } from '../api/clusters.js';
import { requireVisibility } from '../api/permissions.js';
import type { Session } from '../client-command.js';
import { render } from '../output/render.js';
import { decimal } from '../output/units.js';
import { namespacesOf } from '../scope-options.js';
import { columnsFor } from './columns.js';
import { getUsage, type Period } from './operations.js';
import { usageArgumentsOf, type UsageOptions } from './options.js';

/** Formats a percentage, rounded down so that a gap never shows as 100%. */
const percentage = (fraction: number): string => `${Math.floor(fraction * 1000 + 1e-6) / 10}%`;

function coverageOf({ name, coverage, clusters }: Period, timeZone: string): string {
  const each = clusters.map(({ cluster, coverage }) => `${cluster.name} ${percentage(coverage)}`);
  const detail = clusters.length > 1 && percentage(coverage) !== '100%' ? ` (${each.join(', ')})` : '';
  return `${name}, ${timeZone}: ${percentage(coverage)} was collected${detail}.`;
}

function unpricedIn({ name, total }: Period): string | null {
  const amounts = [
    total.unpricedCoreHours && `${decimal(total.unpricedCoreHours)} core-hours`,
    total.unpricedGpuHours && `${decimal(total.unpricedGpuHours)} GPU-hours`,
  ].filter(Boolean);
  return amounts.length > 0 ? `${name}: ${amounts.join(' and ')} had no price, and are in no cost.` : null;
}

export async function usage({ api, terminal }: Session, options: UsageOptions): Promise<void> {
  const variables = { ...(await usageArgumentsOf(options)), clusterId: await chosenClusterId(api, options) };
  await requireVisibility(api, { namespaces: namespacesOf(options) });
  const { timeZone, periods } = (await api.run(getUsage, variables)).usage;
  const rows = periods.flatMap(({ name, coverage, rows, total }) =>
    rows.length === 0 ? [] : [...rows, total].map((row) => ({ ...row, period: name, coverage })),
  );
  terminal.print(await render(columnsFor(options, rows), rows, options));

  for (const period of periods) terminal.note(coverageOf(period, timeZone));
  if (periods.some(({ coverage }) => percentage(coverage) !== '100%'))
    terminal.note('Usage that was not collected is not in any row.');
  if (rows.some(({ cost }) => cost !== null))
    for (const note of periods.flatMap((period) => unpricedIn(period) ?? [])) terminal.note(note);
  else if (rows.length > 0)
    terminal.note('No price applies to this usage, so it has no cost. See "kubetide price set --help".');
}
