// A state is stored as JSON, so a field that is undefined takes no space. Never rename a field: stored states have it.
import { isRecord, plainText, records } from '#platform/common';
import type { KubernetesObject } from '#platform/kubernetes';

const MAX_TEXT_LENGTH = 512;

/** Kubernetes quantities by resource, as the API server spells them. */
export type Quantities = Record<string, string>;

export const text = (value: unknown): string | undefined =>
  typeof value === 'string' && value !== '' ? plainText(value, MAX_TEXT_LENGTH) : undefined;

export const number = (value: unknown): number | undefined => (typeof value === 'number' ? value : undefined);

/** Returns seconds since the epoch. */
export const seconds = (time: Date | string | undefined): number | undefined =>
  Math.floor(new Date(time ?? NaN).getTime() / 1000) || undefined;

/** Returns the entries that are text, or undefined if there are none. */
export function texts(map: unknown): Record<string, string> | undefined {
  const entries = Object.entries(isRecord(map) ? map : {}).filter(([, value]) => typeof value === 'string');
  return entries.length > 0 ? (Object.fromEntries(entries) as Record<string, string>) : undefined;
}

/** Returns the status of each condition, by its type. */
export const conditions = (list: { type: string; status: string }[] | undefined) =>
  texts(Object.fromEntries(records(list).map(({ type, status }) => [type, status])));

/** Keeps only one owner, so that a join with it has one match. */
export function owner({ metadata }: KubernetesObject) {
  const references = records(metadata?.ownerReferences);
  const reference = references.find(({ controller }) => controller) ?? references[0];
  return (
    reference && { kind: text(reference.kind), name: text(reference.name), controller: reference.controller }
  );
}

export const created = ({ metadata }: KubernetesObject) => ({
  created: seconds(metadata?.creationTimestamp),
});

export const labels = ({ metadata }: KubernetesObject) => ({ labels: texts(metadata?.labels) });
