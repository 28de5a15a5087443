import type { ApiClient } from '../api/api-client.js';
import { chosenClusters, whyNoCluster } from '../api/clusters.js';
import { requireVisibility } from '../api/permissions.js';
import type { Session } from '../client-command.js';
import { render, type Column } from '../output/render.js';
import { rangeOf } from '../range-options.js';
import { namespacesOf } from '../scope-options.js';
import { currentRange, MAX_PAGE_SIZE } from './fetch-rows.js';
import { groupsPage, type Group } from './group-operations.js';
import { groupColumnsFor, rankingBy, wideGroupColumnsFor, type Level } from './metric-columns.js';
import { MissingMetrics } from './missing-metrics.js';
import { chooseColumns, type TopOptions } from './options.js';

const NAMED_KEYS = ['cluster', 'namespace', 'workload', 'pool'];

/** Returns the API's key for a word of --by. Any other word than the API's own is the key of a label. */
function toKey(word: string): string {
  const named = NAMED_KEYS.find((key) => key === word.toLowerCase());
  return named ?? (word.includes(':') ? word : `label:${word}`);
}

/** Yields every group, and reads a page only when it is needed. */
async function* fetchGroups(
  api: ApiClient,
  operation: ReturnType<typeof groupsPage>,
  variables: Record<string, unknown>,
): AsyncGenerator<Group> {
  let after: string | null = null;
  do {
    const { groups }: ReturnType<typeof operation.data.parse> = await api.run(operation, {
      ...variables,
      after,
    });
    yield* groups.items;
    after = groups.pageInfo.hasNextPage ? groups.pageInfo.endCursor : null;
  } while (after !== null);
}

/** Prints totals across clusters, with a row for each combination of the keys. */
export async function topGroups(
  { api, terminal }: Session,
  level: Level,
  name: string | undefined,
  by: string[],
  options: TopOptions,
): Promise<void> {
  const { node, pod, selector, cluster, clusterSelector, limit = Infinity } = options;
  const keys = [...new Set(by.map(toKey))];
  const given = await rangeOf(options);
  const overTime = given !== undefined;
  const { metricColumns, sort } = chooseColumns(
    groupColumnsFor(level, overTime),
    wideGroupColumnsFor(level, overTime),
    options,
  );
  const namespaces = namespacesOf(options);
  const clusters = await chosenClusters(api, options);
  await requireVisibility(api, { nodes: level === 'NODE', namespaces });
  const missing = new MissingMetrics(options);
  if (!overTime) for (const each of clusters) missing.check(each);

  const [first] = clusters;
  const range = first && (given ?? (await currentRange(api, first.id)));
  const groups: Group[] = [];
  if (range) {
    for await (const group of fetchGroups(api, groupsPage(metricColumns), {
      level,
      by: keys,
      clusterId: cluster === undefined ? undefined : first.id,
      clusterSelector,
      filter: {
        [level === 'WORKLOAD' ? 'workload' : 'name']: name,
        node,
        pod,
        namespaces,
        labelSelector: selector,
      },
      range,
      rankBy: sort && rankingBy(sort),
      first: Math.min(limit, MAX_PAGE_SIZE),
    })) {
      // A group that has just ended is in the range, but has no current values.
      const isShown = Object.values(group.values).some((value) => value !== null);
      if (isShown && groups.push(group) >= limit) break;
    }
  }

  // Most fleets have no GPUs, and their tables need no columns for them.
  const hasGpus = groups.some(({ values }) =>
    metricColumns.some(({ key, resource }) => resource === 'gpu' && values[key]),
  );
  const columns: Column<Group>[] = [
    ...keys.map((key, index) => ({
      key,
      header: key.replace(/^label:/, '').toUpperCase(),
      value: ({ names }: Group) => names[index] ?? null,
    })),
    ...metricColumns.map(({ key, name, resource, format }) => ({
      key,
      format,
      header:
        resource !== 'gpu' || hasGpus || options.wide || key === sort?.key ? name.toUpperCase() : undefined,
      value: ({ values }: Group) => values[key] ?? null,
    })),
  ];
  terminal.print(await render(columns, groups, options));

  missing.report(terminal);
  if (!first) terminal.note(whyNoCluster(options));
  else if (groups.length === 0) terminal.note(`No ${level.toLowerCase()}s were found.`);
  else if (groups.length < limit) {
    // Any word is taken for a label, so a mistyped key would otherwise pass unnoticed.
    const absent = keys.filter(
      (key, index) => key.startsWith('label:') && groups.every(({ names }) => names[index] === null),
    );
    for (const key of absent)
      terminal.note(
        `None of these ${level.toLowerCase()}s has the label ${key.replace(/^label:/, '')}. See --help for the other keys of --by.`,
      );
  }
}
