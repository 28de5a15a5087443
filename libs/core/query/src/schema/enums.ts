import { registerEnumType } from '@nestjs/graphql';
import { upperFirst } from 'es-toolkit';
import {
  FilesystemKind,
  Level,
  nodeResources,
  resources,
  type Resource,
  type SeriesField,
} from '#core/processing';
import { Statistic } from '#core/storage';

const constantCase = (name: string): string => name.replace(/[A-Z]/g, '_$&').toUpperCase();

/** Registers an enum with a value for each declaration. `of` finds the declaration that a value stands for. */
function declaredEnum<Item extends { description: string }>(
  name: string,
  description: string,
  items: [string, Item][],
) {
  const byValue = new Map(items.map(([key, item]) => [constantCase(key), item]));
  const type = Object.fromEntries([...byValue.keys()].map((value) => [value, value]));
  const valuesMap = Object.fromEntries(
    [...byValue].map(([value, item]) => [value, { description: item.description }]),
  );
  registerEnumType(type, { name, description, valuesMap });
  return { type, of: (value: string) => byValue.get(value) as Item };
}

/** Clients parse the last three lines, so their format must not change. */
const describeMetric = (resource: Resource, field: SeriesField): string =>
  [
    field.description,
    '',
    `- Label: ${upperFirst(field.label)}`,
    `- Unit: ${field.unit}`,
    `- Levels: ${resource.levelsOf(field).join(', ')}`,
  ].join('\n');

export const metricEnum = declaredEnum(
  'Metric',
  'One value for each Series field, named RESOURCE_FIELD. Each description ends with three lines that a client can parse: the label to show, the unit (cores, bytes, bytesPerSecond, perSecond, fraction, count or gpus), and the levels at which the metric is measured.',
  resources.flatMap((resource) =>
    resource.series.map(
      (field): [string, { resource: Resource; field: SeriesField; description: string }] => [
        `${resource.name}_${field.name}`,
        { resource, field, description: describeMetric(resource, field) },
      ],
    ),
  ),
);

export const resourceEnum = declaredEnum(
  'Resource',
  'A kind of resource that is measured.',
  nodeResources.filter(({ reported }) => reported.length > 0).map((resource) => [resource.name, resource]),
);

registerEnumType(Level, {
  name: 'Level',
  description: 'The kinds of component that have a history.',
  valuesMap: {
    CLUSTER: { description: 'The sum of its nodes.' },
    NODE: { description: 'The whole machine, system daemons included.' },
    NAMESPACE: { description: 'The sum of its pods.' },
    WORKLOAD: { description: 'The sum of the pods under one top controller, across rollouts.' },
    POD: { description: 'One pod on one node. A recreated pod of the same name is another component.' },
    CONTAINER: { description: 'One container of one pod, across its restarts.' },
    CLAIM: { description: 'A PersistentVolumeClaim, counted once however many pods mount it.' },
  },
});

registerEnumType(Statistic, {
  name: 'Statistic',
  description: 'How the samples in a period are aggregated into one number.',
  valuesMap: {
    AVERAGE: {
      description: 'The time-weighted average, over the time that was measured. For restarts, their number.',
    },
    MIN: { description: 'The lowest sample.' },
    MAX: { description: 'The highest sample: the true peak, at any step.' },
    LATEST: { description: 'The newest sample.' },
    TOTAL: {
      description:
        'Value times seconds: bytes for a byte rate, core-seconds for cores. For restarts, their number.',
    },
  },
});

registerEnumType(FilesystemKind, {
  name: 'FilesystemKind',
  description: 'What a filesystem is for.',
  valuesMap: {
    NODE: { description: "A node's root filesystem, as the kubelet uses it." },
    IMAGES: { description: "Where a node's container runtime keeps images." },
    EPHEMERAL: { description: "A pod's rootfs, logs and local volumes together." },
    VOLUME: { description: 'One volume of a pod, or the volume of a PVC.' },
    ROOTFS: { description: "A container's writable layer." },
    LOGS: { description: "A container's log files." },
  },
});
