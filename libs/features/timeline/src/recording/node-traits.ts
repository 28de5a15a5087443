import { difference, union } from 'es-toolkit';
import { toName } from '#features/incidents';
import { records } from '#platform/common';
import type { V1Node } from '#platform/kubernetes';

/** Kubernetes adds these taints to mirror a condition or a cordon. */
const MIRRORING_TAINT =
  /^node\.kubernetes\.io\/(?:not-ready|unreachable|unschedulable|network-unavailable|\w+-pressure)$/;

/** The parts of a node whose changes are recorded. Heartbeats, reasons and messages are left out. */
export interface NodeTraits {
  /** The status of each condition, by its type. A condition that is absent counts as False. */
  conditions: Record<string, string>;
  cordoned: boolean;
  /** Each is `key:effect`. The value is left out, because autoscalers put a time in it. */
  taints: string[];
  kubeletVersion: string | null;
  bootId: string | null;
}

export function traitsOf({ spec, status }: V1Node): NodeTraits {
  const conditions = records(status?.conditions)
    .filter((condition) => condition.status !== 'False')
    .map((condition): [string, string] => [toName(condition.type), toName(condition.status)]);
  const taints = records(spec?.taints).filter(({ key }) => !MIRRORING_TAINT.test(key));
  return {
    conditions: Object.fromEntries(conditions.sort()),
    cordoned: spec?.unschedulable === true,
    taints: taints.map(({ key, effect }) => toName(`${key}:${effect}`)).sort(),
    kubeletVersion: toName(status?.nodeInfo?.kubeletVersion) || null,
    bootId: toName(status?.nodeInfo?.bootID) || null,
  };
}

/** Returns the name of each field that differs, with a few words on how. */
export function nodeDifferences(before: NodeTraits, after: NodeTraits): [field: string, text: string][] {
  const found: [string, string][] = [];
  const differs = (name: 'bootId' | 'kubeletVersion') =>
    before[name] && after[name] && before[name] !== after[name];
  if (differs('bootId')) found.push(['reboot', 'rebooted']);
  if (differs('kubeletVersion'))
    found.push(['kubelet', `kubelet ${before.kubeletVersion ?? ''} to ${after.kubeletVersion ?? ''}`]);

  const [wasReady, isReady] = [before.conditions.Ready, after.conditions.Ready];
  // When a node stops reporting, all of its kubelet's conditions become Unknown together with Ready.
  const mirrorsReady = (old: string, current: string): boolean =>
    (isReady === 'Unknown' && current === 'Unknown') ||
    (wasReady === 'Unknown' && old === 'Unknown' && current === 'False');
  for (const type of union(Object.keys(before.conditions), Object.keys(after.conditions))) {
    const [old = 'False', current = 'False'] = [before.conditions[type], after.conditions[type]];
    if (old !== current && (type === 'Ready' || !mirrorsReady(old, current)))
      found.push([type, `${type} became ${current}`]);
  }

  if (before.cordoned !== after.cordoned) found.push(['cordon', after.cordoned ? 'cordoned' : 'uncordoned']);
  for (const taint of difference(after.taints, before.taints)) found.push(['taint', `taint ${taint} added`]);
  for (const taint of difference(before.taints, after.taints))
    found.push(['taint', `taint ${taint} removed`]);
  return found;
}
