// Reads the queries of the Grafana dashboards in KUBETIDE_TEST_PROMQL.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { uniq } from 'es-toolkit';

interface Panel {
  targets?: { expr?: string }[];
  panels?: Panel[];
}

interface Dashboard extends Panel {
  templating: { list: { name: string; type: string; query: { query: string } }[] };
}

function dashboards(): Dashboard[] {
  const root = process.env.KUBETIDE_TEST_PROMQL;
  if (!root)
    throw new Error('Set KUBETIDE_TEST_PROMQL to a folder that has Grafana dashboards in "dashboards".');
  const folder = join(root, 'dashboards');
  return readdirSync(folder).map((name) => JSON.parse(readFileSync(join(folder, name), 'utf8')) as Dashboard);
}

const expressionsOf = ({ targets = [], panels = [] }: Panel): string[] => [
  ...targets.flatMap(({ expr }) => expr ?? []),
  ...panels.flatMap(expressionsOf),
];

/** Fills in the variables as Grafana does with "All" chosen. */
function interpolate(text: string, cluster: string, rateInterval: string): string {
  const values: Record<string, string> = { cluster, __rate_interval: rateInterval, job: '' };
  return text.replace(
    /\$(?:\{(\w+)\}|(\w+))/g,
    (_, braced?: string, bare?: string) => values[braced ?? bare ?? ''] ?? '.*',
  );
}

export const dashboardQueries = (cluster: string, rateInterval: string): string[] =>
  uniq(dashboards().flatMap(expressionsOf)).map((text) => interpolate(text, cluster, rateInterval));

/** Each variable lists the values of a label among the series of a selector. */
export function dashboardVariables(cluster: string): { selector: string; label: string }[] {
  return dashboards()
    .flatMap(({ templating }) => templating.list.filter(({ type }) => type === 'query'))
    .map(({ query }) => {
      const [, selector = '', label = ''] = /^label_values\((.*),\s*(\w+)\)$/.exec(query.query) ?? [];
      return { selector: interpolate(selector, cluster, ''), label };
    });
}

/** Every selector in these dashboards has matchers. */
export const metricNamesIn = (queries: string[]): string[] =>
  uniq(queries.flatMap((query) => query.match(/[\w:]+(?=\{)/g) ?? []));
