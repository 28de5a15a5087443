import { clusterNamed, connectionReport } from '../api/clusters.js';
import { listClusters, type Check } from '../api/operations.js';
import type { Session } from '../client-command.js';
import { Failure } from '../failure.js';
import { render, type Column, type OutputOptions } from '../output/render.js';
import { showFailedChecks, verdict } from './failed-checks.js';
import { describeAllowedSources } from './sources.js';

type Row = Check & { cluster: string };

const COLUMNS: Column<Row>[] = [
  { key: 'cluster', header: 'CLUSTER', value: ({ cluster }) => cluster },
  { key: 'check', header: 'CHECK', value: ({ name }) => name },
  { key: 'result', header: 'RESULT', value: verdict },
  { key: 'message', header: 'MESSAGE', value: ({ message }) => message },
  { key: 'remedy', value: ({ remedy }) => remedy },
];

export async function testClusters(
  { api, terminal }: Session,
  name: string | undefined,
  options: OutputOptions,
): Promise<void> {
  const clusters =
    name === undefined ? (await api.run(listClusters)).clusters : [await clusterNamed(api, name)];
  if (clusters.length === 0) throw new Failure('No cluster is registered. Run `kubetide cluster add`.');

  const rows: Row[] = [];
  const failed: string[] = [];
  const notes: string[] = [];
  for (const { id, name: cluster } of clusters) {
    const report = await terminal.step(`Testing ${cluster}`, () => connectionReport(api, { id }));
    rows.push(...report.checks.map((check) => ({ ...check, cluster })));
    if (!report.ok) failed.push(cluster);
    const allowed = describeAllowedSources(report);
    if (allowed) notes.push(`${cluster}: ${allowed}`);
  }
  terminal.print(await render(COLUMNS, rows, options));
  if (options.output === 'table') {
    showFailedChecks(
      terminal,
      rows.map((row) => ({ ...row, name: `${row.cluster}: ${row.name}`, message: null })),
    );
  }
  for (const note of notes) terminal.note(note);
  if (failed.length > 0) throw new Failure(`Metrics cannot be collected from ${failed.join(', ')}.`);
}
