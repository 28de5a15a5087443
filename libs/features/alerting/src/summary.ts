import type { ComponentInfo } from '#core/processing';
import { describeComponent } from '#core/query';
import { plainText } from '#platform/common';

const MAX_SUMMARY_LENGTH = 600;
const MAX_PVCS_NAMED = 8;

export const formatTime = (time: number): string =>
  `${new Date(time).toISOString().slice(0, 16).replace('T', ' ')} UTC`;

export const pvcName = ({ namespace, name }: Pick<ComponentInfo, 'namespace' | 'name'>): string =>
  `${namespace ?? ''}/${name}`;

/** Returns an alert's one-line summary. `claims` are the PVCs that the alert covers. */
export function summarize(
  subject: ComponentInfo,
  complaint: string,
  claims: readonly Pick<ComponentInfo, 'namespace' | 'name'>[] = [],
): string {
  const names = claims.slice(0, MAX_PVCS_NAMED).map(pvcName).join(', ');
  const more = claims.length > MAX_PVCS_NAMED ? ` and ${claims.length - MAX_PVCS_NAMED} more` : '';
  const sharing = claims.length > 1 ? `. These PVCs share the filesystem: ${names}${more}` : '';
  return plainText(`${describeComponent(subject)}: ${complaint}${sharing}`, MAX_SUMMARY_LENGTH);
}
