import { uniq } from 'es-toolkit';
import type { ContainerTemplate } from '#core/inventory';
import { bytesQuantity, coresQuantity } from '#platform/common';
import { shortList } from '../wording.js';

export enum RolloutField {
  IMAGE = 'IMAGE',
  CPU_REQUEST = 'CPU_REQUEST',
  CPU_LIMIT = 'CPU_LIMIT',
  MEMORY_REQUEST = 'MEMORY_REQUEST',
  MEMORY_LIMIT = 'MEMORY_LIMIT',
  EPHEMERAL_STORAGE_REQUEST = 'EPHEMERAL_STORAGE_REQUEST',
  EPHEMERAL_STORAGE_LIMIT = 'EPHEMERAL_STORAGE_LIMIT',
}

export interface ContainerChange {
  container: string;
  field: RolloutField;
  before: string | null;
  after: string | null;
}

/** How two pod templates differ. */
export interface TemplateChange {
  changes: ContainerChange[];
  /** The names of the fields that `changes` does not cover. */
  otherFields: string[];
}

const RESTARTED_AT = 'annotation kubectl.kubernetes.io/restartedAt';

const formatAmount = (amount: number | null, write: (amount: number) => string): string | null =>
  amount === null ? null : write(amount);

const READERS: Record<RolloutField, (container: ContainerTemplate) => string | null> = {
  IMAGE: ({ image }) => image,
  CPU_REQUEST: ({ requests }) => formatAmount(requests.cpuCores, coresQuantity),
  CPU_LIMIT: ({ limits }) => formatAmount(limits.cpuCores, coresQuantity),
  MEMORY_REQUEST: ({ requests }) => formatAmount(requests.memoryBytes, bytesQuantity),
  MEMORY_LIMIT: ({ limits }) => formatAmount(limits.memoryBytes, bytesQuantity),
  EPHEMERAL_STORAGE_REQUEST: ({ requests }) => formatAmount(requests.ephemeralStorageBytes, bytesQuantity),
  EPHEMERAL_STORAGE_LIMIT: ({ limits }) => formatAmount(limits.ephemeralStorageBytes, bytesQuantity),
};

/** Compares two pod templates. An added or removed container appears as fields that change from or to null. */
export function changesBetween(
  old: readonly ContainerTemplate[],
  current: readonly ContainerTemplate[],
): ContainerChange[] {
  return uniq([...current, ...old].map(({ name }) => name)).flatMap((container) => {
    const versions = [old, current].map((containers) => containers.find(({ name }) => name === container));
    return Object.values(RolloutField).flatMap((field) => {
      const [before = null, after = null] = versions.map((version) => version && READERS[field](version));
      return before === after ? [] : { container, field, before, after };
    });
  });
}

export const labelOf = (field: RolloutField): string =>
  field.toLowerCase().replaceAll('_', ' ').replace('cpu', 'CPU');

export const fieldOf = ({ container, field }: ContainerChange): string => `${container}: ${labelOf(field)}`;

export const describeChange = (change: ContainerChange): string =>
  `${fieldOf(change)} from ${change.before ?? 'none'} to ${change.after ?? 'none'}`;

export const fieldsOf = ({ changes, otherFields }: TemplateChange): string[] => [
  ...changes.map(fieldOf),
  ...otherFields,
];

export function summaryOf({ changes, otherFields }: TemplateChange): string {
  const parts = [...changes.map(describeChange), ...otherFields];
  return parts.join() === RESTARTED_AT ? 'Restarted' : `Changed ${shortList(parts)}`;
}
