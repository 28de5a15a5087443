import type { ApiClient } from '../api/api-client.js';
import { chosenClusterId } from '../api/clusters.js';
import { requireVisibility } from '../api/permissions.js';
import type { Session } from '../client-command.js';
import { EXIT, CommandError } from '../command-error.js';
import { printable } from '../output/printable.js';
import { render, type Column, type OutputOptions } from '../output/render.js';
import { rangeOf, type Range, type RangeOptions } from '../range-options.js';
import { withClusterArgument, type ClusterOptions } from '../scope-options.js';
import { findComponents, getFindings, type Component, type Finding } from './operations.js';
import type { Target } from './target.js';

export interface DiagnoseOptions extends OutputOptions, RangeOptions, ClusterOptions {
  namespace?: string;
  container?: string;
  limit?: number;
}

type Match = Component & { clusterId: string; cluster: string };

const MAX_MATCHES_NAMED = 10;

async function matchesOf(
  api: ApiClient,
  target: Target,
  options: DiagnoseOptions,
  range?: Range,
): Promise<Match[]> {
  const { level, name, workloadKind } = target;
  const { container, namespace } = options;
  const isOutsideNamespaces = level === 'CLUSTER' || level === 'NODE';
  await requireVisibility(api, { nodes: isOutsideNamespaces, namespaces: namespace ? [namespace] : [] });
  const scope = level === 'CLUSTER' ? withClusterArgument(name, options) : options;
  const clusterId = await chosenClusterId(api, scope);
  const filter = {
    // kubectl ignores -n for these too.
    namespace: isOutsideNamespaces || level === 'NAMESPACE' ? undefined : namespace,
    ...(container === undefined ? { name, workloadKind } : { pod: name, name: container }),
  };
  const { clusters } = await api.run(findComponents, {
    selector: options.clusterSelector,
    level: container === undefined ? level : 'CONTAINER',
    filter: level === 'CLUSTER' ? undefined : filter,
    range,
  });
  return clusters
    .filter(({ id }) => id === (clusterId ?? id))
    .flatMap(({ id, name: cluster, components }) =>
      components.items.map((item) => ({ ...item, clusterId: id, cluster })),
    );
}

async function findOne(
  api: ApiClient,
  targets: Target[],
  options: DiagnoseOptions,
  range?: Range,
): Promise<Match> {
  const possible = targets.filter(({ level }) => options.container === undefined || level === 'POD');
  if (possible.length === 0)
    throw new CommandError('--container needs a pod, such as pod/web-0.', EXIT.usage);
  for (const target of possible) {
    const matches = await matchesOf(api, target, options, range);
    const places = new Set(
      matches.map(({ cluster, namespace, workloadKind }) =>
        [cluster, namespace, target.level === 'WORKLOAD' && workloadKind].filter(Boolean).join('/'),
      ),
    );
    if (places.size > 1) {
      const named = [...places].slice(0, MAX_MATCHES_NAMED).join(', ');
      throw new CommandError(
        `There are ${places.size} matches: ${named}. Choose one with --cluster, -n or its type.`,
        EXIT.usage,
      );
    }
    // A StatefulSet's pod keeps its name when it is recreated.
    const [newest] = matches.sort((a, b) => Date.parse(b.firstSeenAt) - Date.parse(a.firstSeenAt));
    if (newest) return newest;
  }
  throw new CommandError('Nothing with that name existed in the range. `kubetide top` lists what did.');
}

const columnsFor = (url: string): Column<Finding>[] => [
  ...(['kind', 'summary', 'metric', 'baseline', 'during', 'since'] as const).map((key) => ({
    key,
    value: (finding: Finding) => finding[key],
  })),
  { key: 'url', value: ({ path }) => url + path },
];

/** Sentences and links are too long for the columns of a table. */
async function numberedList(findings: Finding[], url: string, timeZone: string): Promise<string> {
  const { DateTime } = await import('luxon');
  const entries = findings.map(({ summary, since, path }, index) => {
    const time = DateTime.fromISO(since ?? '', { zone: timeZone.trim(), locale: 'en' });
    const number = `${index + 1}. `;
    const details = [
      ...(time.isValid ? [`Since ${time.toFormat('yyyy-MM-dd HH:mm ZZZZ')}`] : []),
      url + path,
    ];
    return `${number}${[summary, ...details].map(printable).join(`\n${' '.repeat(number.length)}`)}\n`;
  });
  return entries.join('\n');
}

export async function diagnose(
  { api, terminal }: Session,
  targets: Target[],
  options: DiagnoseOptions,
): Promise<void> {
  const range = await rangeOf(options);
  const { clusterId, id } = await findOne(api, targets, options, range);
  const { cluster } = await api.run(getFindings, { clusterId, id, range, first: options.limit });
  const findings = cluster?.component?.diagnose ?? [];
  terminal.print(
    await (options.output === 'table'
      ? numberedList(findings, api.url, options.timeZone)
      : render(columnsFor(api.url), findings, options)),
  );
  if (findings.length === 0)
    terminal.note('Nothing was unusual in this range. `kubetide timeline` lists every change.');
}
