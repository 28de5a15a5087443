import type { Values } from './fields.js';
import { storage } from './resources.js';
import type { Block, Volume } from './summary.js';
import { sumOf } from './total.js';

export enum FilesystemKind {
  NODE = 'NODE',
  IMAGES = 'IMAGES',
  EPHEMERAL = 'EPHEMERAL',
  VOLUME = 'VOLUME',
  ROOTFS = 'ROOTFS',
  LOGS = 'LOGS',
}

/** Devices bear the kubelet's names. Stored, so they must not change. */
export const filesystemDevices: Record<FilesystemKind, string> = {
  NODE: 'fs',
  IMAGES: 'imageFs',
  EPHEMERAL: 'ephemeral-storage',
  VOLUME: 'volume',
  ROOTFS: 'rootfs',
  LOGS: 'logs',
};

export interface Filesystem {
  kind: FilesystemKind;
  volume: string | null;
  claim: string | null;
}

export function volumeDevice({ name, claim }: Pick<Volume, 'name' | 'claim'>): string {
  return [filesystemDevices.VOLUME, name, ...(claim === undefined ? [] : [claim])].join('/');
}

export function filesystemOf(device: string): Filesystem {
  const [prefix, volume = null, claim = null] = device.split('/');
  const kind = Object.values(FilesystemKind).find((candidate) => filesystemDevices[candidate] === prefix);
  if (!kind) throw new Error(`${device} is not a filesystem`);
  return { kind, volume, claim };
}

/** The figures of a subject that has the filesystem to itself. */
export function ownFilesystem({ inodes, inodesUsed, inodesFree, ...bytes }: Values): Values {
  // Windows, btrfs and many network filesystems have no inode count, and report 0 free of 0.
  return inodes === 0 ? bytes : { ...bytes, inodesUsed, inodesFree };
}

/** The figures of a subject with folders on its node's disk, whose size and free space are not its own. */
export function shareOfDisk(folders: (Block | undefined)[]): Values {
  const shares = folders.map((folder) => {
    const { usedBytes, inodes, inodesUsed = NaN, inodesFree = NaN } = folder?.values ?? {};
    // Older kubelets give the whole disk's inodes for a container's logs; Windows gives 0.
    const ownInodes = inodesUsed > 0 && inodesUsed + inodesFree !== inodes;
    return { usedBytes, inodesUsed: ownInodes ? inodesUsed : undefined };
  });
  return sumOf(storage.measured, shares);
}
