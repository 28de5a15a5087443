// The kubetide_* series, which are those of the Prometheus export.
import { cpu, Level, network, resources, status, type Resource } from '#core/processing';
import { Catalog, hasLongRetention, type ListedComponent } from '#core/storage';
import { FAMILIES, identityOf, LABEL_FAMILIES, ROUND_FAMILIES, type MeasuredFamily } from '#features/export';
import { TimeSlice } from '#platform/common';
import { Settings } from '#platform/config';
import { exportedLabels } from '#platform/kubernetes';
import type { Labels } from '../engine/source.js';
import type { ClusterRead, LabelColumns, SeriesEntry } from './entry.js';
import { withoutSamples } from './grid.js';
import { readRows, toSeries, wasMeasured, type Labelled } from './measured.js';

const IN_POD = { namespace: 'namespace', pod: 'pod', node: 'node' } as const;
const COLUMNS: Record<Level, LabelColumns> = {
  CLUSTER: {},
  NODE: { node: 'node' },
  NAMESPACE: { namespace: 'namespace' },
  WORKLOAD: { namespace: 'namespace', workload: 'name' },
  POD: IN_POD,
  CONTAINER: { ...IN_POD, container: 'name' },
  CLAIM: { namespace: 'namespace', persistentvolumeclaim: 'name' },
};

async function exportedLabelsOf(
  read: ClusterRead,
  components: readonly ListedComponent[],
): Promise<(id: number) => Labels> {
  const keys = read.provider(Settings).exportedLabels;
  const ids = components.map(({ id }) => id);
  const labels = await read.provider(Catalog).inheritedLabels(read.cluster.id, ids, keys);
  return (id) => exportedLabels(keys, labels.get(id) ?? null);
}

async function find(
  read: ClusterRead,
  resource: Resource,
  level: Level,
  family: MeasuredFamily,
): Promise<Labelled[]> {
  const components = await read.components(level, COLUMNS[level]);
  const exportedOf = family === LABEL_FAMILIES[level] ? await exportedLabelsOf(read, components) : undefined;
  const known = read.with({ matchers: read.matchers.filter(({ name }) => name !== 'interface') });
  const found: Labelled[] = [];
  await new TimeSlice().forEach(components, (component) => {
    if (resource !== status && !wasMeasured(read, component)) return;
    const identity = identityOf(read.cluster.name, component, exportedOf?.(component.id) ?? {});
    const labels = family.source ? identity.labels : exportedOf ? identity.withExported : identity.withOwner;
    if (labels && known.accepts(labels)) found.push({ component, labels });
  });
  return found;
}

function measured(resource: Resource, level: Level, family: MeasuredFamily): SeriesEntry {
  const { name, type, help, source } = family;
  // A family that is there for its labels has a sample whenever its component has its main metric.
  const field = source?.field ?? resource.seriesField(resource === cpu ? 'usageCores' : 'usedBytes');
  return {
    name,
    type,
    help,
    labelsKey: source && `kubetide ${level} ${resource === status}`,
    async read(read) {
      const found = await find(read, resource, level, family);
      if (read.labelsOnly) return found.map(({ labels }) => withoutSamples(labels));
      const grid = await read.grid({
        withRollups: type === 'gauge' && found.some(({ component }) => hasRollups(component)),
      });
      const withInterfaces = resource === network && type === 'counter';
      const rows = await readRows(read, grid, found, { resource, field, withInterfaces });
      const convert = source ? source.convert : (value: number) => (Number.isNaN(value) ? NaN : 1);
      return toSeries(
        grid,
        rows,
        convert && (({ values, device }) => values.set(values.map((value) => convert(value, device)))),
      );
    },
  };
}

const hasRollups = ({ level, shard }: ListedComponent): boolean =>
  level !== Level.POD && level !== Level.CONTAINER && hasLongRetention(shard);

const HEALTH = ROUND_FAMILIES.map(([family, valueOf]): SeriesEntry => ({
  ...family,
  isForEveryKey: true,
  async read(read) {
    if (read.labelsOnly) return [withoutSamples({})];
    const grid = await read.grid();
    const series = grid.series(
      {},
      Float64Array.from(grid.periods, ({ round }) => (round ? valueOf(round) : NaN)),
    );
    return series ? [series] : [];
  },
}));

export const KUBETIDE_SERIES: readonly SeriesEntry[] = [
  ...resources.flatMap((resource) =>
    Object.values(Level).flatMap((level) =>
      FAMILIES[resource.name][level].map((family) => measured(resource, level, family)),
    ),
  ),
  ...HEALTH,
];
