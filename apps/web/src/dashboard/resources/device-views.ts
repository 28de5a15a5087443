import { partLines } from '../charts/line.js';
import { Filesystems, Interfaces } from './device-queries.js';
import { ownView, type Metric, type View } from './view.js';

function byInterface(
  direction: string,
  field: 'receiveBytesPerSecond' | 'transmitBytesPerSecond',
  metric: Metric,
): View {
  const name = { id: `${direction.toLowerCase()}-interface`, label: `${direction} by interface` };
  return ownView({ ...name, metrics: [metric], devices: true }, Interfaces, ({ network }) => ({
    lines: partLines(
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

export function byFilesystem(label: string): View {
  const metrics: Metric[] = ['STORAGE_USED_BYTES'];
  return ownView(
    { id: 'filesystem', label, metrics, devices: true },
    Filesystems,
    ({ storage }, { subject, linkTo }) => ({
      lines: partLines(
        storage.filesystems.map(({ kind, volume, claim, usedBytes }) => {
          const name = volume ?? filesystemNames[kind];
          const line = { ...usedBytes, id: `${kind}/${name}`, label: name };
          if (!claim || subject.level !== 'POD') return line;
          const href = linkTo({ ...subject, level: 'CLAIM', name: claim });
          return { ...line, label: `${name} (claim ${claim})`, href };
        }),
      ),
    }),
  );
}
