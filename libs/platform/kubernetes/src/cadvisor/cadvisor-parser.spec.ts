import { expect, test } from '@jest/globals';
import { cadvisorText, cgroupPath } from '../../../../../test/support/fake-cadvisor.js';
import { parseCadvisor } from './cadvisor-parser.js';

const parseText = (text) => parseCadvisor(Buffer.from(text));
const parse = (...cgroups) => parseText(cadvisorText(cgroups));
const UID = '0048eaa4-5c9d-484b-a4f9-3fd7af6e3945';
const SLICE = `kubepods-burstable-pod${UID.replaceAll('-', '_')}.slice`;
const SYSTEMD = `/kubepods.slice/kubepods-burstable.slice/${SLICE}`;
const STATIC_UID = 'eaf7d48161d81d9c3359e1c008571fd6';

test('reads each value once', () => {
  const text = cadvisorText([
    {
      id: cgroupPath(UID, 'c1'),
      labels: { container: 'main', image: 'registry/#1}', pod_id: 'other' },
      time: 1782468875486,
      startTime: 1782468720000,
      periods: 159,
      throttledPeriods: 0,
      throttledSeconds: 0.25,
      cacheBytes: '2.1742592e+09',
      devices: { '/dev/vda': { readBytes: 0, writeBytes: 4096, reads: 0, writes: 1 } },
      interfaces: {
        eth0: { receivePackets: 7, transmitPackets: 0, transmitDrops: 2 },
        tunl0: { receivePackets: 0 },
      },
    },
  ]);
  expect(parseText(text)).toEqual([
    {
      pod: UID,
      child: 'c1',
      container: 'main',
      time: 1782468875486,
      startTime: 1782468720000,
      periods: 159,
      throttledPeriods: 0,
      throttledSeconds: 0.25,
      cacheBytes: 2174259200,
      readBytes: 0,
      writeBytes: 4096,
      reads: 0,
      writes: 1,
      interfaces: [
        { name: 'eth0', receivePackets: 7, transmitPackets: 0, receiveDrops: 0, transmitDrops: 2 },
      ],
    },
  ]);
});

test.each([
  ['the root', '/', {}, ['', '', '']],
  ['a Guaranteed pod', `/kubepods/pod${UID}`, {}, [UID, '', '']],
  ['a static pod', `/kubepods/burstable/pod${STATIC_UID}`, {}, [STATIC_UID, '', '']],
  ['a systemd slice', SYSTEMD, {}, [UID, '', '']],
  ['a systemd scope', `${SYSTEMD}/crio-c1.scope`, { container: 'main' }, [UID, 'crio-c1.scope', 'main']],
  ["CRI-O's sandbox", `${SYSTEMD}/crio-s1.scope`, { container: 'POD' }, [UID, 'crio-s1.scope', '']],
  ["CRI-O's conmon", `${SYSTEMD}/crio-conmon-c1.scope`, {}, [UID, 'crio-conmon-c1.scope', '']],
  ['a pod in kind', `/docker/node/kubelet.slice/kubelet-kubepods.slice/kubelet-${SLICE}`, {}, [UID, '', '']],
  ['mismatched drivers', `/system.slice/containerd.service/${SLICE}:cri:c1`, {}, [UID, 'cri:c1', '']],
  ['CRI stats with a name', 'c1', { name: `k8s_main_web_shop_${UID}_3` }, [UID, 'c1', 'main']],
  [
    'CRI stats with labels',
    'c1',
    { container: 'main', namespace: 'shop', pod: 'web' },
    ['shop/web', 'c1', 'main'],
  ],
])('identifies %s', (_, id, labels, [pod, child, container]) => {
  expect(parse({ id, labels, cacheBytes: 1 })).toMatchObject([{ pod, child, container }]);
});

test.each([
  '/kubepods',
  '/kubepods.slice/kubepods-burstable.slice',
  '/system.slice/podman.service',
  '/podruntime/kubelet',
  `${SYSTEMD}/crio-c1.scope/container`,
  cgroupPath(UID, `c1/kubepods/pod${STATIC_UID}`),
])('leaves out %s', (id) => {
  expect(parse({ id: '/', cacheBytes: 1 }, { id, cacheBytes: 2 })).toMatchObject([{ cacheBytes: 1 }]);
});

test('a cgroup under two paths counts once', () => {
  const paths = { [SYSTEMD]: 50, [`/pids${SYSTEMD}`]: 0 };
  const cgroups = Object.entries(paths).map(([id, cacheBytes]) => ({ id, cacheBytes }));
  expect(parse(...cgroups)).toMatchObject([{ cacheBytes: 50 }]);
});

test.each([
  ['two disks', { '/dev/sda': 5, '/dev/nvme0n1': 3, '/dev/nvme0n11': 2 }, 10],
  ['Ceph volumes', { '/dev/rbd1': 5, '/dev/rbd10': 3 }, 8],
  ['a disk and its partitions', { '/dev/sda': 5, '/dev/sda1': 5, '/dev/nvme0n1': 3, '/dev/nvme0n1p2': 3 }, 8],
  ['LVM on LUKS on a disk', { '/dev/mapper/root': 5, '/dev/dm-1': 5, '/dev/sda': 5 }, 5],
  [
    'two volumes on a disk, and another disk',
    { '/dev/dm-0': 5, '/dev/dm-1': 2, '/dev/sda': 7, '/dev/sdb': 1 },
    8,
  ],
  ['a volume whose disk is not charged', { '/dev/dm-0': 5 }, 5],
  ['a stripe', { '/dev/md0': 6, '/dev/sda': 3, '/dev/sdb': 3 }, 6],
  [
    'a loop device, a device without a name, and swap',
    { '/dev/loop0': 5, '': 5, '/dev/zram0': 9, '/dev/vda': 5 },
    5,
  ],
])('counts a write once on %s', (_, written, total) => {
  const devices = Object.fromEntries(
    Object.entries(written).map(([device, count]) => [device, { writeBytes: count * 512, writes: count }]),
  );
  expect(parse({ id: '/', devices })).toMatchObject([{ writeBytes: total * 512, writes: total }]);
});

test('the operations of mounted filesystems do not count', () => {
  const devices = { '/dev/vda': { writeBytes: 512, writes: 1 }, '/dev/root': { writes: 9 } };
  expect(parse({ id: '/', devices })).toMatchObject([{ writes: 1 }]);
});

test('a cgroup without disk lines has done no IO, unless no pod has any', () => {
  const devices = { '/dev/vda': { writeBytes: 512 } };
  const idle = { id: cgroupPath('idle'), cacheBytes: 0 };
  expect(parse({ id: cgroupPath('busy'), devices }, idle)[1].writeBytes).toBe(0);
  expect(parse({ id: '/', devices }, idle)[1].writeBytes).toBeNaN();
});

test.each(['NaN', '-1', '+Inf', '1.8446744073709552e+19', 'text', ''])(
  'the value "%s" is unknown',
  (cacheBytes) => {
    expect(parse({ id: '/', periods: 1, cacheBytes })[0].cacheBytes).toBeNaN();
  },
);

test('reads every whole line of a long family, and none of the next', () => {
  const values = Array.from({ length: 3000 }, (_, index) => index * 2 ** 41 + 1);
  const lines = values.map(
    (value, index) =>
      `container_memory_cache{id="/kubepods/pod${index}",image="${index % 2000 ? '' : '#'}"} ${value}\n`,
  );
  const family = `# TYPE container_memory_cache gauge\n${lines.join('')}`;
  for (const after of ['# TYPE other gauge\nother{id="/"} 1\n', 'container_memory_cache{id="/"} 1'])
    expect(parseText(family + after).map(({ cacheBytes }) => cacheBytes)).toEqual(values);
});

test('refuses what is not a reply of cAdvisor, or has no end', () => {
  expect(() => parseText('<html>Sign in</html>\n')).toThrow('no metrics of containers');
  expect(() => parseText(`# ${'x'.repeat(100_000)}\n`)).toThrow('text format');
  const many = Array.from({ length: 50_001 }, (_, index) => `container_memory_cache{id="/${index}"} 1\n`);
  expect(() => parseText(`# TYPE container_memory_cache gauge\n${many.join('')}`)).toThrow('too many');
});
