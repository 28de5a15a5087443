// The rules that depend only on a node's labels and taints.
import type { V1NodeSelectorTerm, V1Taint, V1Toleration } from '@kubernetes/client-node';
import type { PodScheduling } from '#core/inventory';
import { toSelector } from '#core/live';
import { records } from '#platform/common';
import { matchesSelector } from '#platform/kubernetes';
import type { NodeFacts } from '../facts/scheduling-facts.js';

export type NodeTest = (node: NodeFacts) => boolean;

/** A node must match one of the terms. An empty term, or one with an unknown operator, matches none. */
export function matchingTerms(terms: readonly V1NodeSelectorTerm[]): NodeTest {
  const selectors = terms.flatMap(({ matchExpressions, matchFields }) => {
    const labels = toSelector({ matchExpressions });
    const fields = toSelector({ matchExpressions: matchFields });
    const count = labels.length + fields.length;
    return count > 0 && count === records(matchExpressions).length + records(matchFields).length
      ? { labels, fields }
      : [];
  });
  return (node) =>
    selectors.some(
      ({ labels, fields }) =>
        matchesSelector(labels, node.labels) && matchesSelector(fields, { 'metadata.name': node.name }),
    );
}

export function selectedBy({ nodeSelector, nodeAffinity }: PodScheduling): NodeTest {
  const selector = toSelector({ matchLabels: nodeSelector });
  const matchesAffinity = nodeAffinity && matchingTerms(nodeAffinity);
  return (node) => matchesSelector(selector, node.labels) && (matchesAffinity?.(node) ?? true);
}

function tolerates({ key, operator, value = '', effect }: V1Toleration, taint: V1Taint): boolean {
  if ((effect && effect !== taint.effect) || (key && key !== taint.key)) return false;
  return operator === 'Exists' || ((!operator || operator === 'Equal') && value === (taint.value ?? ''));
}

export function toleratedBy(tolerations: readonly V1Toleration[]): NodeTest {
  return ({ taints }) => taints.every((taint) => tolerations.some((each) => tolerates(each, taint)));
}

/** The scheduler accepts a toleration with a time limit, but the pod would be evicted when that ends. */
export const toleratedForGood = ({ tolerations }: PodScheduling): NodeTest =>
  toleratedBy(records(tolerations).filter(({ tolerationSeconds }) => typeof tolerationSeconds !== 'number'));

/** The scheduler does not know which platforms an image was built for, so a pod must keep the one that it has. */
export const platformOf = ({ labels }: NodeFacts): string =>
  `${labels['kubernetes.io/os'] ?? ''}/${labels['kubernetes.io/arch'] ?? ''}`;
