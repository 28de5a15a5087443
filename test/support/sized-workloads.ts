// Workloads whose template, pods and use are given together, for tests of recommendations.
import { parse } from 'yaml';
import { containerStats, MIB, object, pod, podStats } from './objects.js';

/** Settings from quantities written as request/limit, in which either may be left out: `sized('1/2', '1Gi/')`. */
export function sized(cpu = '/', memory = '/') {
  const side = (index) => ({
    cpu: cpu.split('/')[index] || undefined,
    memory: memory.split('/')[index] || undefined,
  });
  return { requests: side(0), limits: side(1) };
}

export const using = (cores, mebibytes) => ({ cores, memory: mebibytes * MIB });

export const policy = (kind, namespace, spec, rest = {}) => ({
  ...object(kind, rest.name ?? 'rules', { namespace }),
  spec,
  ...rest,
});

export class SizedWorkloads {
  /** By `namespace/name`, a function from the time to the pod's stats, or to null. */
  private readonly stats = new Map();

  constructor(private readonly cluster) {
    cluster.pods.a = (time) => [...this.stats.values()].flatMap((statsAt) => statsAt(time) ?? []);
  }

  /** `containers` is by name: { resources, use, ...more of its spec }. `alter` changes the API object. */
  addPod(name, containers, { namespace = 'shop', alter, runsAt = () => true, ...options } = {}) {
    const uid = `uid-${namespace}-${name}`;
    const made = pod(name, { ...options, namespace, uid, spec: { ...podSpec(containers), ...options.spec } });
    alter?.(made);
    this.cluster.api.apply(made);
    this.stats.set(`${namespace}/${name}`, (time) => {
      if (!runsAt(time)) return null;
      const stats = Object.entries(containers).map(([container, { use }]) =>
        containerStats(container, time, use),
      );
      return podStats(name, time, { namespace, uid, override: { containers: stats } });
    });
  }

  removePod(name, namespace = 'shop') {
    this.cluster.api.remove('Pod', namespace, name);
    this.stats.delete(`${namespace}/${name}`);
  }

  /** A controller with one pod. `template` replaces parts of its pod template's spec. */
  add(
    name,
    containers,
    { kind = 'StatefulSet', namespace = 'shop', template, owner, labels, ...options } = {},
  ) {
    const spec = { template: { spec: { ...podSpec(containers), ...template } } };
    this.cluster.api.apply({
      ...object(kind, name, { namespace, owner, labels }),
      spec: kind === 'CronJob' ? { jobTemplate: { spec } } : spec,
    });
    this.addPod(`${name}-0`, containers, { ...options, namespace, owner: `${kind}/${name}` });
  }

  /** By `workload`, `workload role` or either with the container's name if that is not main. */
  async advice(args = '') {
    const amounts = '{ cpuCores memoryBytes }';
    const { recommendations } = await this.cluster.get(`recommendations(first: 100 ${args}) { items {
      workload { name } role container requests ${amounts} limits ${amounts} reason risks patch managedBy pods
      throttledFraction throttledLimitCores } }`);
    return Object.fromEntries(
      recommendations.items.map((item) => {
        const key = [item.workload.name, item.role, item.container !== 'main' && item.container].filter(
          Boolean,
        );
        const { spec } = item.patch ? parse(item.patch) : {};
        const patched = spec && Object.values((spec.jobTemplate?.spec ?? spec).template.spec)[0][0].resources;
        return [key.join(' '), { ...item, patched: patched ?? null, short: shortForm(item) }];
      }),
    );
  }
}

const podSpec = (containers) => ({
  containers: Object.entries(containers).map(([name, container]) => ({ name, ...container, use: undefined })),
});

/** The advice as `800/2000m 230/1024Mi`, with nothing for no limit and a dash for no advice. */
function shortForm({ requests, limits }) {
  const part = (amount, scale, unit) =>
    (requests?.[amount] ?? null) === null
      ? '-'
      : `${Math.round(requests[amount] * scale)}/${limits[amount] === null ? '' : Math.round(limits[amount] * scale)}${unit}`;
  return `${part('cpuCores', 1000, 'm')} ${part('memoryBytes', 1 / MIB, 'Mi')}`;
}
