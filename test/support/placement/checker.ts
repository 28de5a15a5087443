// A plain and slow scheduler that judges placements. It shares no code with kubetide, and reads whole API objects.
const REQUIRED = 'requiredDuringSchedulingIgnoredDuringExecution';

/** In thousandths, so that sums are exact. */
function amount(text = '0') {
  const [, digits, unit] = /^(\d+)(m|Mi|Gi)?$/.exec(text);
  return Number(digits) * ({ m: 1, Mi: 1000 * 2 ** 20, Gi: 1000 * 2 ** 30 }[unit] ?? 1000);
}

function request({ spec }, resource) {
  const of = (container) => amount(container.resources?.requests?.[resource]);
  let [sidecars, startUp] = [0, 0];
  for (const container of spec.initContainers ?? []) {
    startUp = Math.max(startUp, sidecars + of(container));
    if (container.restartPolicy) sidecars += of(container);
  }
  const running = spec.containers.reduce((sum, container) => sum + of(container), sidecars);
  return (
    Math.max(startUp, running, of(spec)) +
    amount(spec.overhead?.[resource]) +
    (resource === 'pods' ? 1000 : 0)
  );
}

function satisfies(labels, { matchLabels = {}, matchExpressions = [] }) {
  const holds = ({ key, operator, values }) =>
    ({
      In: values?.includes(labels[key]),
      NotIn: !values?.includes(labels[key]),
      Exists: key in labels,
      DoesNotExist: !(key in labels),
      Gt: Number(labels[key]) > Number(values?.[0]),
    })[operator];
  return (
    Object.entries(matchLabels).every(([key, value]) => labels[key] === value) &&
    matchExpressions.every(holds)
  );
}

const label = (node, key) => node.metadata.labels[key];
const together = (a, b, key) => label(a, key) !== undefined && label(a, key) === label(b, key);
const matchesAny = (node, required) =>
  !required || required.nodeSelectorTerms.some((term) => satisfies(node.metadata.labels, term));
const selects = ({ spec }, node) =>
  satisfies(node.metadata.labels, { matchLabels: spec.nodeSelector }) &&
  matchesAny(node, spec.affinity?.nodeAffinity?.[REQUIRED]);
const tolerates = ({ spec }, node) =>
  (node.spec.taints ?? []).every(
    ({ key, effect }) =>
      effect === 'PreferNoSchedule' || spec.tolerations?.some((each) => (each.key ?? key) === key),
  );
const termsOf = (pod, kind) => pod.spec.affinity?.[kind]?.[REQUIRED] ?? [];
const portsOf = (pod) => pod.spec.containers.flatMap(({ ports = [] }) => ports);
const ownerKind = (pod) => pod.metadata.ownerReferences[0]?.kind;
const isReady = (node) => node.status.conditions[0].status === 'True';
const RESOURCES = ['cpu', 'memory', 'pods', 'ephemeral-storage', 'example.com/gpu', 'hugepages-2Mi'];

export const isDaemon = (pod) => ['DaemonSet', 'Node'].includes(ownerKind(pod));
export const isFixed = (pod) => !ownerKind(pod) || pod.spec.schedulerName !== undefined;

export class World {
  /** The node of each pod that has one. */
  readonly placed = new Map();
  readonly pods;
  nodes;
  private readonly requests = new Map();

  constructor(private readonly objects) {
    this.nodes = objects.filter(({ kind }) => kind === 'Node');
    this.pods = objects.filter(({ kind, status }) => kind === 'Pod' && status.phase !== 'Succeeded');
    for (const pod of this.pods)
      if (pod.spec.nodeName) this.placed.set(pod, this.find('Node', pod.spec.nodeName));
  }

  get pool() {
    return this.nodes.filter((node) => label(node, 'pool') === 'main');
  }

  find(kind, name) {
    return this.objects.find((each) => each.kind === kind && each.metadata.name === name);
  }

  podsOn(node) {
    return this.pods.filter((pod) => this.placed.get(pod) === node);
  }

  /** Returns the amounts of `RESOURCES` that the node has left, if it has these pods. */
  free(node, pods = this.podsOn(node)) {
    return RESOURCES.map((name, index) =>
      pods.reduce((left, pod) => left - this.requestsOf(pod)[index], amount(node.status.allocatable[name])),
    );
  }

  requestsOf(pod) {
    if (!this.requests.has(pod))
      this.requests.set(
        pod,
        RESOURCES.map((name) => request(pod, name)),
      );
    return this.requests.get(pod);
  }

  hasRoom(pod, node, others = this.podsOn(node)) {
    const free = this.free(node, others);
    const disks = [pod, ...others].filter((each) => this.volumeOf(each)?.spec.csi).length;
    const driver = this.find('CSINode', node.metadata.name)?.spec.drivers[0];
    return (
      this.requestsOf(pod).every((wanted, index) => wanted === 0 || wanted <= free[index]) &&
      (!this.volumeOf(pod)?.spec.csi ||
        (driver !== undefined && disks <= (driver.allocatable?.count ?? Infinity)))
    );
  }

  /** Returns the rule, other than room, that keeps a pod without a node off this one. */
  objection(pod, node) {
    if (!this.nodes.includes(node) || !isReady(node) || node.spec.unschedulable) return 'closed';
    if (!selects(pod, node)) return 'selector';
    if (!tolerates(pod, node)) return 'taint';
    if (!matchesAny(node, this.volumeOf(pod)?.spec.nodeAffinity?.required)) return 'volume';
    for (const [other, host] of this.placed) {
      const repels = (a, b) =>
        termsOf(a, 'podAntiAffinity').some(
          (term) => together(node, host, term.topologyKey) && this.isMeant(b, a, term),
        );
      if (repels(pod, other) || repels(other, pod)) return 'anti-affinity';
      const clashes = (a, b) =>
        a.hostPort === b.hostPort &&
        a.protocol === b.protocol &&
        (!a.hostIP || !b.hostIP || a.hostIP === b.hostIP);
      if (host === node && portsOf(pod).some((a) => portsOf(other).some((b) => clashes(a, b)))) return 'port';
    }
    const terms = termsOf(pod, 'podAffinity');
    const isFirst =
      terms.every((term) => this.isMeant(pod, pod, term) && label(node, term.topologyKey) !== undefined) &&
      !this.companionNodes(pod).some((host) =>
        terms.some((term) => label(host, term.topologyKey) !== undefined),
      );
    if (!isFirst && !this.hasCompany(pod, node)) return 'affinity';
    return pod.spec.topologySpreadConstraints?.some((each) => this.isSkewed(pod, node, each))
      ? 'spread'
      : null;
  }

  accepts(pod, node) {
    return this.hasRoom(pod, node) && !this.objection(pod, node);
  }

  /** Returns the pods whose affinity holds. */
  withCompany() {
    return [...this.placed].filter(([pod, node]) => this.hasCompany(pod, node)).map(([pod]) => pod);
  }

  /** Whether any of these pods, which had company, still has a node but has lost it. */
  isAnyAlone(pods) {
    return pods.some((pod) => this.placed.has(pod) && !this.hasCompany(pod, this.placed.get(pod)));
  }

  /** Returns the pods that have no working node, and that one of the pool's would take if it had only its daemons. */
  waiting() {
    return this.pods.filter((pod) => {
      const origin = this.placed.get(pod);
      if (origin && (isReady(origin) || !this.pool.includes(origin) || isDaemon(pod) || isFixed(pod)))
        return false;
      this.placed.delete(pod);
      const fits = this.pool.some(
        (node) => this.hasRoom(pod, node, this.podsOn(node).filter(isDaemon)) && !this.objection(pod, node),
      );
      if (origin) this.placed.set(pod, origin);
      return fits;
    });
  }

  /** Removes a node, and returns the pods that need another. */
  remove(node) {
    const pods = this.podsOn(node);
    for (const pod of pods) this.placed.delete(pod);
    this.nodes = this.nodes.filter((each) => each !== node);
    return pods.filter((pod) => !isDaemon(pod));
  }

  private volumeOf({ spec }) {
    const claim =
      spec.volumes && this.find('PersistentVolumeClaim', spec.volumes[0].persistentVolumeClaim.claimName);
    return claim && this.find('PersistentVolume', claim.spec.volumeName);
  }

  private isMeant({ metadata }, holder, { labelSelector, namespaces, namespaceSelector }) {
    const inNamespace =
      namespaces || namespaceSelector
        ? namespaces?.includes(metadata.namespace) ||
          (namespaceSelector &&
            satisfies(this.find('Namespace', metadata.namespace).metadata.labels, namespaceSelector))
        : metadata.namespace === holder.metadata.namespace;
    return Boolean(inNamespace) && satisfies(metadata.labels, labelSelector);
  }

  private companionNodes(pod) {
    const terms = termsOf(pod, 'podAffinity');
    if (terms.length === 0) return [];
    return [...this.placed]
      .filter(([other]) => terms.every((term) => this.isMeant(other, pod, term)))
      .map(([, node]) => node);
  }

  private hasCompany(pod, node) {
    return termsOf(pod, 'podAffinity').every((term) =>
      this.companionNodes(pod).some((host) => together(node, host, term.topologyKey)),
    );
  }

  private isSkewed(pod, node, constraint) {
    const { topologyKey, maxSkew, minDomains = 1, nodeAffinityPolicy, nodeTaintsPolicy } = constraint;
    if (constraint.whenUnsatisfiable === 'ScheduleAnyway') return false;
    if (label(node, topologyKey) === undefined) return true;
    const hard = pod.spec.topologySpreadConstraints.filter(
      (each) => each.whenUnsatisfiable === 'DoNotSchedule',
    );
    const counts = {};
    for (const each of this.nodes) {
      if (hard.some((other) => label(each, other.topologyKey) === undefined)) continue;
      if (
        (nodeAffinityPolicy !== 'Ignore' && !selects(pod, each)) ||
        (nodeTaintsPolicy === 'Honor' && !tolerates(pod, each))
      )
        continue;
      const matching = this.podsOn(each).filter((other) => this.isMeant(other, pod, constraint));
      counts[label(each, topologyKey)] = (counts[label(each, topologyKey)] ?? 0) + matching.length;
    }
    const least = Object.keys(counts).length < minDomains ? 0 : Math.min(...Object.values(counts));
    return (
      (counts[label(node, topologyKey)] ?? 0) + Number(this.isMeant(pod, pod, constraint)) - least > maxSkew
    );
  }
}

/** Carries out a placement, and returns its first fault, or null. `today` are the objects before their requests changed. */
export function faultOf(objects, { firstMoves, removals }, today = objects) {
  const [world, before] = [new World(objects), new World(today)];
  const podAt = (path) =>
    world.pods.find(({ metadata }) => `${metadata.namespace}/${metadata.name}` === path);
  const carryOut = (moves) => {
    for (const { pod: path, to } of moves) {
      const [pod, node] = [podAt(path), world.find('Node', to)];
      if (isDaemon(pod) || (isFixed(pod) && pod.spec.nodeName)) return `${path} must not move`;
      world.placed.delete(pod);
      if (!world.pool.includes(node) || !world.accepts(pod, node))
        return `${path} on ${to}: ${world.objection(pod, node) ?? 'room'}`;
      world.placed.set(pod, node);
    }
    return null;
  };

  const waiting = world.waiting();
  const firstFault = carryOut(firstMoves);
  if (firstFault || removals.length === 0) return firstFault;

  for (const { node: name, moves, laterMoves = [] } of removals) {
    const node = world.pool.find(({ metadata }) => metadata.name === name);
    if (!node) return `${name} is not in the pool`;
    const accompanied = world.withCompany();
    const displaced = world.remove(node);
    if (displaced.some(isFixed)) return `${name} has a pod that must stay`;
    if (moves.length !== displaced.length) return `${name} has ${displaced.length} pods`;
    const fault = carryOut(moves);
    if (fault) return fault;
    if (!displaced.every((pod) => world.placed.has(pod))) return `a pod of ${name} has no node`;
    if (world.isAnyAlone(accompanied)) return `${name} has a pod that another needs`;
    const laterFault = carryOut(laterMoves);
    if (laterFault) return laterFault;
  }
  if (!waiting.every((pod) => world.placed.has(pod) && isReady(world.placed.get(pod))))
    return 'a pod is still waiting';
  const overfull = world.pool.filter(isReady).find((node) => {
    const freeToday = before.free(before.find('Node', node.metadata.name));
    const movable = world.podsOn(node).filter((pod) => !isDaemon(pod) && !isFixed(pod));
    return world
      .free(node)
      .some(
        (free, index) =>
          free < Math.min(0, freeToday[index]) && movable.some((pod) => world.requestsOf(pod)[index] > 0),
      );
  });
  return overfull ? `${overfull.metadata.name} is overfull` : null;
}
