import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { parse } from 'yaml';
import { parseQuantity } from '#platform/common';
import { podResources, toResources } from '#platform/kubernetes';
import { sizeContainers } from './pod-sizer.js';
import { patchFor } from './patch.js';

const MIB = 2 ** 20;
const POLICY = { cpuPercentile: 95, memoryMargin: 1.15, minCpuCores: 0.01, minMemoryBytes: 100 * MIB };
const AMOUNTS = { cpu: 'cpuCores', memory: 'memoryBytes' };
const REPLICAS = 2;

/** Formats a Kubernetes quantity from millicores of CPU or MiB of memory. */
const quantity = (name, units) => (name === 'cpu' ? `${units}m` : `${units}Mi`);
const unitsOf = (name, amount) => amount && Math.round(name === 'cpu' ? amount * 1000 : amount / MIB);
const eachName = (valueOf) => Object.fromEntries(Object.keys(AMOUNTS).map((name) => [name, valueOf(name)]));
const resourcesFrom = (valueOf) =>
  toResources(eachName((name) => (valueOf(name) === null ? undefined : quantity(name, valueOf(name)))));
const both = (each) => fc.record({ cpu: each, memory: each });
const maybe = (each) => fc.option(each, { freq: 2 });

const size = fc.oneof(fc.integer({ min: 20, max: 3000 }), fc.constantFrom(1000, 2000, 4000));
const slack = fc.oneof(fc.constant(0), fc.nat(1500));
const bounds = both(fc.record({ below: maybe(slack), above: maybe(slack), ratio: maybe(fc.nat(1500)) }));
const scenario = fc.record({
  guaranteed: fc.boolean(),
  fullDay: fc.boolean(),
  containers: fc.array(
    fc.record({
      kind: fc.constantFrom('regular', 'regular', 'sidecar', 'init'),
      resources: both(fc.record({ request: size, above: slack, used: size })),
      killed: fc.constantFrom(null, null, 'OOM', 'SIGKILL', 'EVICTION'),
      throttled: fc.constantFrom(null, null, 0.3, 1),
      scaledByHpa: fc.constantFrom([], [], ['cpu'], ['memory']),
    }),
    { minLength: 1, maxLength: 3 },
  ),
  rules: fc.array(fc.record({ type: fc.constantFrom('Container', 'Pod'), bounds }), { maxLength: 2 }),
  quota: maybe(fc.record({ requests: both(maybe(slack)), limits: both(maybe(slack)) })),
});

function specOf({ containers, guaranteed }) {
  const made = containers.map(({ kind, resources }, index) => ({
    name: `c${index}`,
    kind,
    restartPolicy: kind === 'sidecar' ? 'Always' : undefined,
    resources: {
      requests: eachName((name) => quantity(name, resources[name].request)),
      limits: eachName((name) =>
        quantity(name, resources[name].request + (guaranteed ? 0 : resources[name].above)),
      ),
    },
  }));
  return made.toSorted((a, b) => Number(a.kind === 'regular') - Number(b.kind === 'regular'));
}

/** Returns [request, limit] for the pod and for each container, computed by the code that reads real pods. */
function settingsIn(spec, name) {
  const { requests, declaredLimits, containers } = podResources({
    spec: {
      initContainers: spec.filter(({ kind }) => kind !== 'regular'),
      containers: spec.filter(({ kind }) => kind === 'regular'),
    },
  });
  const pair = (...sides) => sides.map((side) => unitsOf(name, side[AMOUNTS[name]]));
  return {
    Pod: [pair(requests, declaredLimits)],
    Container: [...containers.values()].map((each) => pair(each.requests, each.limits)),
  };
}

/** Builds a LimitRange rule that the pod satisfies, with the given slack. */
function ruleFor(spec, { type, bounds }) {
  const limitsOf = (name) => {
    const { below, above, ratio } = bounds[name];
    const settings = settingsIn(spec, name)[type];
    const highestRatio = Math.max(...settings.map(([request, limit]) => limit / request));
    return {
      min: below === null ? null : Math.max(1, Math.min(...settings.map(([request]) => request)) - below),
      max: above === null ? null : Math.max(...settings.map(([, limit]) => limit)) + above,
      ratio: ratio === null ? null : (Math.ceil(highestRatio * 1000) + ratio) / 1000,
    };
  };
  return { type, ...eachName(limitsOf) };
}

function evidenceOf(given, spec, rules) {
  const template = spec.map(({ name, kind, resources }) => ({
    name,
    init: kind !== 'regular',
    sidecar: kind === 'sidecar',
    requests: toResources(resources.requests),
    limits: toResources(resources.limits),
  }));
  const none = { requests: toResources(null), limits: toResources(null) };
  const seconds = (given.fullDay ? 48 : 4) * 3600;
  const hard = (side) => resourcesFrom((name) => given.quota[side][name]);
  return {
    workload: { workloadKind: 'StatefulSet', name: 'web' },
    controllerKind: 'StatefulSet',
    template,
    policies: {
      unreadable: [],
      nodeSizes: null,
      quotas: given.quota
        ? [
            {
              name: 'quota',
              scopes: [],
              hard: { requests: hard('requests'), limits: hard('limits') },
              used: none,
            },
          ]
        : [],
      limitRules: rules.map((rule) => ({
        name: 'range',
        type: rule.type,
        min: resourcesFrom((name) => rule[name].min),
        max: resourcesFrom((name) => rule[name].max),
        maxRatio: { cpuCores: rule.cpu.ratio, memoryBytes: rule.memory.ratio },
        defaults: none,
      })),
    },
    containers: given.containers.map(({ resources, killed, throttled, scaledByHpa }, index) => {
      const inTemplate = template.find(({ name }) => name === `c${index}`);
      return {
        ...{
          container: inTemplate.name,
          inTemplate,
          current: inTemplate,
          pods: REPLICAS,
          replicas: REPLICAS,
        },
        ...{ historySeconds: seconds, lifeSeconds: seconds, everyHourSeen: true, scaledByHpa, setByVpa: [] },
        cpuCores: resources.cpu.used / 1000,
        peakCores: resources.cpu.used / 1000,
        peakBytes: resources.memory.used * MIB,
        throttling: throttled ? [{ fraction: throttled, limitCores: inTemplate.limits.cpuCores }] : [],
        kills: killed ? [{ cause: killed, limitBytes: null, usedBytes: null }] : [],
      };
    }),
  };
}

function patched(spec, patches) {
  const changes = patches.flatMap((patch) => Object.values(parse(patch).spec.template.spec).flat());
  return spec.map((container) => {
    const change = changes.find(({ name }) => name === container.name)?.resources;
    const merged = (side) => ({ ...container.resources[side], ...change?.[side] });
    return { ...container, resources: { requests: merged('requests'), limits: merged('limits') } };
  });
}

const isGuaranteed = (spec) =>
  Object.keys(AMOUNTS).every((name) =>
    settingsIn(spec, name).Container.every(([request, limit]) => request === limit),
  );

function violationsOf(given, before, after, rules) {
  const violations = isGuaranteed(before) === isGuaranteed(after) ? [] : ['QoS class'];
  const check = (violation, holds) => holds || violations.push(violation);
  for (const name of Object.keys(AMOUNTS)) {
    const [was, now] = [settingsIn(before, name), settingsIn(after, name)];
    for (const { type, [name]: rule } of rules) {
      for (const [request, limit] of now[type]) {
        check(`${type} min`, rule.min === null || Math.min(request, limit ?? Infinity) >= rule.min);
        check(`${type} max`, rule.max === null || (limit ?? Infinity) <= rule.max);
        check(`${type} ratio`, rule.ratio === null || (limit ?? Infinity) / request <= rule.ratio);
      }
    }
    for (const [index, side] of ['requests', 'limits'].entries()) {
      const room = given.quota?.[side][name] ?? null;
      if (room === null) continue;
      check(
        `quota needs ${side}`,
        now.Container.every((setting) => setting[index] !== null),
      );
      check(`quota on ${side}`, (now.Pod[0][index] - was.Pod[0][index]) * REPLICAS <= room);
    }
    for (const [index, [request, limit]] of now.Container.entries()) {
      const [oldRequest, oldLimit] = was.Container[index];
      const container = given.containers[Number(before[index].name.slice(1))];
      const killed = name === 'memory' && container.killed;
      const throttled = name === 'cpu' && container.throttled;
      check('throttled CPU cut', !throttled || (request >= oldRequest && (limit ?? Infinity) >= oldLimit));
      check("HPA's request changed", !container.scaledByHpa.includes(name) || request === oldRequest);
      check('request above limit', request <= (limit ?? Infinity));
      check('limit lowered', (given.fullDay && !killed) || (limit ?? Infinity) >= oldLimit);
      check('memory cut', !killed || request >= oldRequest);
      check(
        'whole cores',
        !(name === 'cpu' && isGuaranteed(before) && oldLimit % 1000 === 0) || limit % 1000 === 0,
      );
    }
  }
  return violations;
}

test("any subset of a pod's patches is admitted, keeps the QoS class and lowers no limit too early", () => {
  let [rows, changed] = [0, 0];
  fc.assert(
    fc.property(scenario, (given) => {
      const spec = specOf(given);
      const rules = given.rules.map((rule) => ruleFor(spec, rule));
      const sizings = sizeContainers(evidenceOf(given, spec, rules), POLICY, new Map());
      const patches = sizings.flatMap((each) => patchFor(each) ?? []);
      for (let choice = 1; choice < 2 ** patches.length; choice++) {
        const chosen = patches.filter((_, index) => choice & (2 ** index));
        expect({ chosen, violations: violationsOf(given, spec, patched(spec, chosen), rules) }).toEqual({
          chosen,
          violations: [],
        });
      }
      rows += sizings.length;
      changed += patched(spec, patches).filter(({ resources }, index) =>
        Object.keys(AMOUNTS).some(
          (name) =>
            parseQuantity(resources.requests[name]) !== parseQuantity(spec[index].resources.requests[name]),
        ),
      ).length;
    }),
    { seed: 20270102, numRuns: 2000 },
  );
  // Returning no patches at all would pass the checks above.
  expect(changed / rows).toBeGreaterThan(0.5);
});
