import type { Metric } from '../api/graphql.js';
import { breakdownLines } from '../charts/line.js';
import { componentView, type ChartView } from './chart-view.js';
import { Filesystems, Interfaces } from './device-queries.js';

function byInterface(
  direction: string,
  field: 'receiveBytesPerSecond' | 'transmitBytesPerSecond',
  metric: Metric,
): ChartView {
  const name = { id: `${direction.toLowerCase()}-interface`, label: `${direction} by interface` };
  return componentView({ ...name, metrics: [metric], devices: true }, Interfaces, ({ network }) => ({
    lines: breakdownLines(
      (network?.interfaces ?? []).map((each) => ({
        ...each[field],
        id: each.name,
        label: each.counted ? each.name : `${each.name} (not in total)`,
      })),
    ),
  }));
}

export const interfaceViews = [
  byInterface('Received', 'receiveBytesPerSecond', 'NETWORK_RECEIVE_BYTES_PER_SECOND'),
  byInterface('Sent', 'transmitBytesPerSecond', 'NETWORK_TRANSMIT_BYTES_PER_SECOND'),
];

const filesystemNames = {
  EPHEMERAL: 'All ephemeral storage',
  IMAGES: 'Images',
  LOGS: 'Logs',
  NODE: 'Root filesystem',
  ROOTFS: 'Writable layer',
  VOLUME: 'Volume',
};

export function byFilesystem(label: string): ChartView {
  return componentView(
    { id: 'filesystem', label, metrics: ['STORAGE_USED_BYTES'], devices: true },
    Filesystems,
    ({ storage }, { address, linkTo }) => ({
      lines: breakdownLines(
        storage.filesystems.map(({ kind, volume, claim, usedBytes }) => {
          const name = volume ?? filesystemNames[kind];
          const line = { ...usedBytes, id: `${kind}/${name}`, label: name };
          if (!claim || address.level !== 'POD') return line;
          const href = linkTo({ ...address, level: 'CLAIM', name: claim });
          return { ...line, label: `${name} (PVC ${claim})`, href };
        }),
      ),
    }),
  );
}
