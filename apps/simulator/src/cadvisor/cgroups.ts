// A node's cgroups, as containerd and the systemd driver name them.
import { sumBy } from 'es-toolkit';
import type { CgroupReading } from '#platform/kubernetes';
import type { GroupStats, InterfaceStats, PodStats, Summary } from '../kubelet/stats.js';
import type { Container } from '../model/container.js';
import { PAGE } from '../model/units.js';
import { imageOf } from '../objects/pod-spec.js';
import { NO_COUNTERS, type NodeReadings, type PodReadings } from './readings.js';

const PODS_SLICE = '/kubepods.slice';
const BURSTABLE_SLICE = `${PODS_SLICE}/kubepods-burstable.slice`;
const PAUSE_IMAGE = 'registry.example/pause:3.10';

type Usage = Pick<GroupStats, 'cpu' | 'memory' | 'io'>;

export interface Cgroup {
  labels: Record<'container' | 'id' | 'image' | 'name' | 'namespace' | 'pod', string>;
  reading: CgroupReading;
  /** Its values in the summary. */
  usage: Usage;
  /** The bytes of the interfaces in `reading`, in the same order. */
  interfaces: InterfaceStats[];
  /** The containers whose requests and limits it has. */
  containers: Container[];
}

const NO_LABELS = { container: '', image: '', name: '', namespace: '', pod: '' };

/** The usage of a process that sleeps, or of one that has died. */
function negligible({ cpu, memory, io }: Usage): Usage {
  const bytes = 64 * PAGE;
  return {
    cpu: { ...cpu, usageCoreNanoSeconds: 30_000_000 },
    memory: {
      ...memory,
      usageBytes: bytes,
      workingSetBytes: bytes,
      rssBytes: 11 * PAGE,
      pageFaults: 850,
      majorPageFaults: 0,
    },
    io,
  };
}

function podCgroups({ pod, own, sandbox, containers }: PodReadings, stats: PodStats): Cgroup[] {
  const { workload, revision } = pod;
  const id = `${BURSTABLE_SLICE}/kubepods-burstable-pod${pod.uid.replaceAll('-', '_')}.slice`;
  const ofPod = { ...NO_LABELS, id, namespace: workload.namespace, pod: pod.name };
  const labelsOf = ({ child, container }: CgroupReading, image: string) => ({
    ...ofPod,
    container,
    id: `${id}/cri-containerd-${child}.scope`,
    image,
    name: child,
  });
  return [
    { labels: ofPod, reading: own, usage: stats, interfaces: [], containers: workload.containers },
    {
      labels: labelsOf(sandbox, PAUSE_IMAGE),
      reading: sandbox,
      usage: negligible(stats),
      interfaces: stats.network.interfaces,
      containers: [],
    },
    ...containers.map(({ container, isDead, reading }) => ({
      labels: labelsOf(reading, imageOf(workload, container, revision)),
      reading,
      usage: (!isDead && stats.containers.find(({ name }) => name === container.name)) || negligible(stats),
      interfaces: [],
      containers: [container],
    })),
  ];
}

/** Returns the root cgroup first. The slices repeat what their members report, and a reader must not count them. */
export function cgroupsOf({ root, pods }: NodeReadings, summary: Summary): Cgroup[] {
  const statsByUid = new Map(summary.pods.map((stats) => [stats.podRef.uid, stats]));
  const slice = { ...root, interfaces: [], cacheBytes: sumBy(pods, ({ own }) => own.cacheBytes) };
  const system = (id: string, name: string, reading: CgroupReading): Cgroup => ({
    labels: { ...NO_LABELS, id },
    reading,
    usage: summary.node.systemContainers.find((candidate) => candidate.name === name) ?? summary.node,
    interfaces: reading === root ? summary.node.network.interfaces : [],
    containers: [],
  });
  return [
    system('/', '', root),
    system(PODS_SLICE, 'pods', slice),
    system(BURSTABLE_SLICE, 'pods', slice),
    ...pods.flatMap((readings) => {
      const stats = statsByUid.get(readings.pod.uid);
      return stats ? podCgroups(readings, stats) : [];
    }),
    system('/system.slice/kubelet.service', 'kubelet', { ...slice, ...NO_COUNTERS, cacheBytes: 192 * PAGE }),
  ];
}
