/** Devices that pass their IO on to others: device mapper, RAID, caches, loop devices, and any without a name. */
const STACKED = /^(\/dev\/(mapper\/|dm-|md|bcache|drbd|loop)|$)/;
const IN_MEMORY = /^\/dev\/z?ram\d/;
/** Captures the disk of a partition: /dev/sda of /dev/sda1, or /dev/nvme0n1 of /dev/nvme0n1p1. */
const PARTITION = /^(.*\d)p\d+$|^(.*\D)\d+$/;

/**
 * Adds up a counter of several block devices, so that IO counts once although each layer that it passes through reports
 * it. Some kernels charge a cgroup only for the top layer, so a stacked device counts if it exceeds the disks.
 */
export function diskTotal(byDevice: ReadonlyMap<string, number>): number {
  let disks = 0;
  let stacked = 0;
  for (const [device, count] of byDevice) {
    const [, numbered, disk = numbered] = PARTITION.exec(device) ?? [];
    if (IN_MEMORY.test(device) || (disk !== undefined && byDevice.has(disk))) continue;
    if (STACKED.test(device)) stacked = Math.max(stacked, count);
    else disks += count;
  }
  return Math.max(disks, stacked);
}
