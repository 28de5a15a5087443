// A pod template may hold secrets in almost any field, so only a keyed hash of each field is kept.
import { omit } from 'es-toolkit';
import { toName } from '#features/incidents';
import { isRecord, records } from '#platform/common';
import type { V1Container, V1PodTemplateSpec } from '#platform/kubernetes';

/** A hash of each field's value, by the field's name as it is shown. */
export type Digests = Record<string, string>;

/** Kubernetes replaces the pods even if only the order of a list has changed. */
export const ORDER = 'order of containers, env or volumes';

/** The values that an API server fills in. Which of them it does depends on its version. */
const DEFAULTS = new Map<string, unknown>(
  Object.entries({
    dnsPolicy: 'ClusterFirst',
    enableServiceLinks: true,
    hostUsers: true,
    preemptionPolicy: 'PreemptLowerPriority',
    procMount: 'Default',
    protocol: 'TCP',
    schedulerName: 'default-scheduler',
    setHostnameAsFQDN: false,
    terminationGracePeriodSeconds: 30,
    terminationMessagePath: '/dev/termination-log',
    terminationMessagePolicy: 'File',
    volumeMode: 'Filesystem',
  }),
);

/** A rollout stores the values of these resources. */
const RECORDED_RESOURCES = ['cpu', 'memory', 'ephemeral-storage'];

type Field = [name: string, value: unknown];

/** Sorts keys, and removes defaults and empty values. Returns undefined if nothing is left. */
function normalize(value: unknown, key = ''): unknown {
  if (value === null || DEFAULTS.get(key) === value) return undefined;
  if (Array.isArray(value)) return value.length > 0 ? value.map((item) => normalize(item)) : undefined;
  if (!isRecord(value)) return value;
  const entries = Object.keys(value)
    .sort()
    .map((name) => [name, normalize(value[name], name)])
    .filter(([, kept]) => kept !== undefined);
  return entries.length > 0 ? entries : undefined;
}

const ownFields = (prefix: string, object: object): Field[] =>
  Object.entries(object).map(([name, value]) => [prefix + name, normalize(value, name)]);

const mapFields = (prefix: string, map: object | undefined): Field[] =>
  Object.entries(map ?? {}).map(([name, value]) => [prefix + name, value]);

const listFields = (prefix: string, list: readonly { name: string }[] | undefined): Field[] =>
  records(list).map((item) => [prefix + item.name, normalize(item)]);

function containerFields({ name, image, env, resources, ...others }: V1Container): Field[] {
  const otherResources = {
    ...omit(resources ?? {}, ['requests', 'limits']),
    requests: omit(resources?.requests ?? {}, RECORDED_RESOURCES),
    limits: omit(resources?.limits ?? {}, RECORDED_RESOURCES),
  };
  return [
    ...listFields(`${name}: env `, env),
    ...ownFields(`${name}: `, { ...others, resources: otherResources }),
  ];
}

/** Hashes every field except the containers' images, and their CPU, memory and ephemeral storage. */
export function digestsOf({ metadata, spec }: V1PodTemplateSpec, digest: (text: string) => string): Digests {
  // `serviceAccount` is an old name, which the API server copies from `serviceAccountName`.
  const { initContainers, containers, volumes, serviceAccount, ...others } = spec ?? {};
  const all = [...records(initContainers), ...records(containers)];
  const lists = [initContainers, containers, volumes, ...all.map(({ env }) => env)];
  const fields: Field[] = [
    ...all.flatMap(containerFields),
    ...listFields('volume ', volumes),
    ...ownFields('', others),
    ...mapFields('label ', metadata?.labels),
    ...mapFields('annotation ', metadata?.annotations),
    [ORDER, lists.map((list) => records<{ name: string }>(list).map(({ name }) => name))],
  ];
  return Object.fromEntries(
    fields
      .filter(([, value]) => value !== undefined)
      .map((field) => [toName(field[0]), digest(JSON.stringify(field))]),
  );
}

export const changedFields = (before: Digests, after: Digests): string[] =>
  Object.keys({ ...before, ...after })
    .filter((name) => before[name] !== after[name])
    .sort();
