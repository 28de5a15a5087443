import { partLines } from '../charts/line.js';
import { Filesystems, Interfaces } from './device-queries.js';
import { ownView, type View } from './view.js';

function byInterface(direction: string, field: 'receiveBytesPerSecond' | 'transmitBytesPerSecond'): View {
  const name = { id: `${direction.toLowerCase()}-interface`, label: `${direction} by interface` };
  return ownView(name, Interfaces, ({ network }) => ({
    partCount: network?.interfaces.length,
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
  byInterface('Received', 'receiveBytesPerSecond'),
  byInterface('Sent', 'transmitBytesPerSecond'),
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
  return ownView({ id: 'filesystem', label }, Filesystems, ({ storage }, { subject, linkTo }) => ({
    partCount: storage.filesystems.length,
    lines: partLines(
      storage.filesystems.map(({ kind, volume, claim, usedBytes }) => {
        const name = volume ?? filesystemNames[kind];
        const line = { ...usedBytes, id: `${kind}/${name}`, label: name };
        if (!claim || subject.level !== 'POD') return line;
        const href = linkTo({ ...subject, level: 'CLAIM', name: claim });
        return { ...line, label: `${name} (claim ${claim})`, href };
      }),
    ),
  }));
}
