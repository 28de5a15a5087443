// Works out a bill by the rules in docs/reference/usage-reports.md and prices.md, one round and one pod at a time.
// It shares no code with the product. Usage comes from the raw samples of pods, and all else from the API objects.
const HOUR = 3_600_000;
const GIB = 2 ** 30;
const UNITS = { '': 1, m: 1e-3, k: 1e3, Ki: 2 ** 10, Mi: 2 ** 20, Gi: GIB, Ti: 2 ** 40 };
const GENERATED = /hash$|generation$|uid$|job-name$|pod-name$|pod-index$|workflows\.argoproj\.io/;

function quantity(text) {
  const [, number, unit] = /^([\d.]+)(\w*)$/.exec(text);
  return number * UNITS[unit];
}

function add(totals, key, amounts) {
  const known = totals.get(key) ?? {};
  for (const [name, amount] of Object.entries(amounts)) known[name] = (known[name] ?? 0) + (amount ?? 0);
  totals.set(key, known);
}

/** A price is `{ from, labels?, ofCluster?, ...amounts }`, where `labels` are those that its selector requires. */
function ratesFor(prices, labels, size, hour) {
  const rank = (price) => 2 * Object.keys(price.labels ?? {}).length + (price.ofCluster ? 1 : 0);
  const identity = (price) => JSON.stringify([price.labels, price.ofCluster]);
  const begun = prices.filter(({ from }) => from <= hour);
  const applying = begun
    .filter((price) => !begun.some((other) => identity(other) === identity(price) && other.from > price.from))
    .filter((price) => Object.entries(price.labels ?? {}).every(([key, value]) => labels[key] === value))
    .sort((a, b) => rank(b) - rank(a));
  const rates = Object.assign({}, ...applying.toReversed());
  const { nodeHour } = applying.find((price) => 'nodeHour' in price || 'coreHour' in price) ?? {};
  if (nodeHour === undefined || size.cores === 0) return { ...rates, nodeHour: undefined };
  const { coreHour, gibHour, gpuHour = 40 * coreHour } = rates;
  const scale = nodeHour / (size.cores * coreHour + size.gib * gibHour + size.gpus * gpuHour);
  return {
    ...rates,
    nodeHour,
    coreHour: coreHour * scale,
    gibHour: gibHour * scale,
    gpuHour: gpuHour * scale,
  };
}

const costOf = ({ cores, gib, gpus }, { coreHour = 0, gibHour = 0, gpuHour = 0 }) =>
  cores * coreHour + gib * gibHour + gpus * gpuHour;

function describeNode({ metadata, status: { allocatable } }, isVirtual) {
  const { 'kubernetes.io/hostname': name, ...labels } = metadata.labels;
  const gpus = Number(labels['node.kubernetes.io/instance-type']?.match(/^(?:a100|t4)-(\d)$/)?.[1] ?? 0);
  const exact = isVirtual(name)
    ? { cores: 0, gib: 0, gpus: 0 }
    : { cores: quantity(allocatable.cpu), gib: quantity(allocatable.memory) / GIB, gpus };
  return { exact, nodeClass: JSON.stringify({ labels, size: { ...exact, gib: +exact.gib.toPrecision(3) } }) };
}

/**
 * Returns the cost of each `team/namespace/workload`, and of `IDLE`. `podsAt(time)` lists
 * `{ namespace, name, node, workloadKind, workload, cores, requestCores, bytes, requestBytes, gpus, sent }`.
 */
export function independentBill({ model, span: { start, end, intervalMs }, podsAt, prices }) {
  const hours = intervalMs / HOUR;
  const [allocations, classes, rows] = [new Map(), new Map(), new Map()];
  const isVirtual = (name) => name.includes('virtual');

  for (let time = start; time < end; time += intervalMs) {
    const hour = time - (time % HOUR);
    const objects = [...model.changesBetween(null, time)];
    const ofKind = (kind) => objects.filter((each) => each.kind === kind).map(({ object }) => object);
    const labelsOf = (kind, name, namespace) =>
      ofKind(kind).find(({ metadata }) => metadata.name === name && metadata.namespace === namespace)
        ?.metadata.labels;

    const nodes = new Map();
    for (const node of ofKind('Node').filter(({ metadata }) => model.summary(metadata.name, time))) {
      const { exact, nodeClass } = describeNode(node, isVirtual);
      nodes.set(node.metadata.name, nodeClass);
      const amounts = {
        nodes: hours,
        cores: exact.cores * hours,
        gib: exact.gib * hours,
        gpus: exact.gpus * hours,
      };
      add(classes, JSON.stringify([hour, nodeClass]), amounts);
    }
    for (const pod of podsAt(time)) {
      const { namespace, workloadKind, workload } = pod;
      const inherited = {
        ...labelsOf('Namespace', namespace),
        ...labelsOf('Pod', pod.name, namespace),
        ...labelsOf(workloadKind, workload, namespace),
      };
      const labels = Object.entries(inherited).filter(([key]) => !GENERATED.test(key));
      const row = [inherited.team, namespace, workloadKind === 'Pod' ? '' : workload].join('/');
      add(allocations, JSON.stringify([hour, nodes.get(pod.node), row, labels.sort()]), {
        usedCores: pod.cores * hours,
        requestedCores: pod.requestCores * hours,
        usedGib: (pod.bytes / GIB) * hours,
        requestedGib: (pod.requestBytes / GIB) * hours,
        gpus: pod.gpus * hours,
        sentGib: (pod.sent * intervalMs) / 1000 / GIB,
      });
    }
    for (const { metadata, status } of ofKind('PersistentVolumeClaim')) {
      if (status.phase !== 'Bound') continue;
      const team = metadata.labels?.team ?? labelsOf('Namespace', metadata.namespace)?.team;
      const { claimGibHour = 0 } = ratesFor(prices, {}, { cores: 0 }, hour);
      const cost = (quantity(status.capacity.storage) / GIB) * hours * claimGibHour;
      add(rows, [team, metadata.namespace, ''].join('/'), { cost });
    }
  }

  let ofNodes = 0;
  for (const [key, amounts] of classes) {
    const [hour, nodeClass] = JSON.parse(key);
    const { labels, size } = JSON.parse(nodeClass);
    const rates = ratesFor(prices, labels, size, hour);
    ofNodes += rates.nodeHour === undefined ? costOf(amounts, rates) : amounts.nodes * rates.nodeHour;
  }
  add(rows, 'IDLE', { cost: ofNodes });
  for (const [key, amounts] of allocations) {
    const [hour, nodeClass, row] = JSON.parse(key);
    const { labels, size } = JSON.parse(nodeClass);
    const rates = ratesFor(prices, labels, size, hour);
    const cores = Math.max(amounts.usedCores, amounts.requestedCores);
    const gib = Math.max(amounts.usedGib, amounts.requestedGib);
    const cost = costOf({ cores, gib, gpus: amounts.gpus }, rates);
    add(rows, row, { cost: cost + amounts.sentGib * (rates.sentGib ?? 0) });
    if (size.cores > 0) add(rows, 'IDLE', { cost: -cost });
  }
  return Object.fromEntries([...rows].map(([name, { cost }]) => [name, cost]));
}
