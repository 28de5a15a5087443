import { registerEnumType } from '@nestjs/graphql';
import { mapValues } from 'es-toolkit';

export enum ResolvedReason {
  CLEARED = 'CLEARED',
  COMPONENT_GONE = 'COMPONENT_GONE',
  COMPONENT_NOT_SELECTED = 'COMPONENT_NOT_SELECTED',
  NOT_MEASURED = 'NOT_MEASURED',
  RULE_CHANGED = 'RULE_CHANGED',
  RULE_DISABLED = 'RULE_DISABLED',
  RULE_DELETED = 'RULE_DELETED',
  CLUSTER_NOT_SELECTED = 'CLUSTER_NOT_SELECTED',
  CLUSTER_PAUSED = 'CLUSTER_PAUSED',
  CLUSTER_DELETED = 'CLUSTER_DELETED',
}

const MESSAGES: Record<ResolvedReason, string> = {
  CLEARED: 'The condition is no longer met.',
  COMPONENT_GONE: 'The object was deleted, or is no longer in use.',
  COMPONENT_NOT_SELECTED: "The rule's filter no longer matches the object.",
  NOT_MEASURED: 'There is no more data, so the problem may remain.',
  RULE_CHANGED: 'The rule was changed.',
  RULE_DISABLED: 'The rule was disabled.',
  RULE_DELETED: 'The rule was deleted.',
  CLUSTER_NOT_SELECTED: "The rule's cluster selector no longer matches the cluster.",
  CLUSTER_PAUSED: 'Collection from the cluster was paused.',
  CLUSTER_DELETED: 'The cluster was removed from kubetide.',
};

registerEnumType(ResolvedReason, {
  name: 'ResolvedReason',
  description: 'Why an alert resolved. Only CLEARED means that the problem was seen to end.',
  valuesMap: mapValues(MESSAGES, (description) => ({ description })),
});

export const resolvedMessageOf = (reason: ResolvedReason | null): string | null => reason && MESSAGES[reason];
