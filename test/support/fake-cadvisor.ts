// Writes replies of a kubelet's /metrics/cadvisor, with only what a test cares about spelled out.
import { gzipSync } from 'node:zlib';

const FAMILIES = {
  periods: 'cpu_cfs_periods_total',
  throttledPeriods: 'cpu_cfs_throttled_periods_total',
  throttledSeconds: 'cpu_cfs_throttled_seconds_total',
  unwanted: 'cpu_usage_seconds_total',
  readBytes: 'fs_reads_bytes_total',
  reads: 'fs_reads_total',
  writeBytes: 'fs_writes_bytes_total',
  writes: 'fs_writes_total',
  cacheBytes: 'memory_cache',
  receiveDrops: 'network_receive_packets_dropped_total',
  receivePackets: 'network_receive_packets_total',
  transmitDrops: 'network_transmit_packets_dropped_total',
  transmitPackets: 'network_transmit_packets_total',
  startSeconds: 'start_time_seconds',
};

/** The path of a pod's cgroup, or of a cgroup in it, under the cgroupfs driver. */
export const cgroupPath = (uid, child = '') => `/kubepods/burstable/pod${uid}${child && `/${child}`}`;

/**
 * Each cgroup has an `id`, and may have `labels`, a `time`, a `startTime`, the values named in FAMILIES, and `devices`
 * and `interfaces`, which hold such values by name.
 */
export function cadvisorText(cgroups) {
  const entries = cgroups.flatMap(({ id, labels, time, startTime, devices = {}, interfaces = {}, ...own }) =>
    [
      [{}, { unwanted: 1, startSeconds: startTime && startTime / 1000, ...own }],
      ...Object.entries(devices).map(([device, values]) => [{ device }, values]),
      ...Object.entries(interfaces).map(([name, values]) => [{ interface: name }, values]),
    ].map(([extra, values]) => ({ labels: { container: '', ...labels, ...extra, id }, time, values })),
  );
  const lines = Object.entries(FAMILIES).flatMap(([key, family]) => {
    const name = `container_${family}`;
    const samples = entries
      .filter(({ values }) => values[key] !== undefined)
      .map(({ labels, time, values }) => {
        const pairs = Object.entries(labels).map(([label, value]) => `${label}="${value}"`);
        const timestamp = time && key !== 'startSeconds' ? ` ${time}` : '';
        return `${name}{${pairs.sort().join(',')}} ${values[key]}${timestamp}`;
      });
    return samples.length > 0 ? [`# HELP ${name} Help.`, `# TYPE ${name} untyped`, ...samples] : [];
  });
  return `${lines.join('\n')}\n`;
}

/** Without `cgroups`, the reply is valid and has no values. */
export function sendCadvisor(response, cgroups = [{ id: '/', startTime: 1000 }]) {
  const headers = { 'content-type': 'text/plain; version=0.0.4', 'content-encoding': 'gzip' };
  response.writeHead(200, headers).end(gzipSync(cadvisorText(cgroups)));
}
