// Decides which labels apply to a pod, a workload or a PVC. Selectors, groups, reports, notifications and exports all
// use this, so that a label such as `team` has one meaning.
import { exportedLabelName } from '#platform/common';

type Labels = Readonly<Record<string, string>>;

/** Controllers set these labels for each pod, run or revision, so they say nothing about who owns it. */
const GENERATED_LABEL = new RegExp(
  `^(?:${[
    /(?:batch|apps|statefulset)\.kubernetes\.io\/.*/,
    /(?:.*[-/])?pod-template-(?:hash|generation)/,
    /controller-(?:uid|revision-hash)|job-name/,
    /workflows\.argoproj\.io\/(?:workflow|completed|phase)/,
    /tekton\.dev\/(?:pipeline|task)Run(?:UID)?/,
    /spark-(?:app-selector|exec-id)|sparkoperator\.k8s\.io\/submission-id/,
    // Airflow sets these.
    /run_id|execution_date|try_number|map_index|airflow-worker/,
  ]
    .map(({ source }) => source)
    .join('|')})$`,
);

export const isGeneratedLabel = (key: string): boolean => GENERATED_LABEL.test(key);

/** Whether a label names a release. A workload has its latest one, which its older pods do not run. */
export const isVersionLabel = (key: string): boolean => /(?:^|[-_./])(?:version|revision|chart)$/.test(key);

/** The labels of the objects that a component is part of. Any of them may be unknown. */
export interface LabelSources {
  workload?: Labels | null;
  /** The labels of the pod or the PVC. For a workload, those of its newest pod. */
  own?: Labels | null;
  namespace?: Labels | null;
}

/** Returns a label's value. An empty value counts as none. */
function valueIn(labels: Labels | null | undefined, key: string): string | null {
  return (labels && Object.hasOwn(labels, key) && labels[key]) || null;
}

/**
 * Returns the workload's value, or else the pod's or PVC's, or else the namespace's. A pod's own version comes
 * first, and a generated label is never inherited.
 */
export function inheritedLabel({ workload, own, namespace }: LabelSources, key: string): string | null {
  if (isGeneratedLabel(key)) return valueIn(own, key);
  const [first, second] = isVersionLabel(key) ? [own, workload] : [workload, own];
  return valueIn(first, key) ?? valueIn(second, key) ?? valueIn(namespace, key);
}

/** Returns the value that a selector sees. It is empty if the label is present, but has a value nowhere. */
export function selectableLabel(sources: LabelSources, key: string): string | null {
  const { workload, own, namespace } = sources;
  const holders = isGeneratedLabel(key) ? [own] : [workload, own, namespace];
  return inheritedLabel(sources, key) ?? (holders.some((labels) => labels?.[key] === '') ? '' : null);
}

/** Returns every label that a selector sees, sorted by key. */
export function selectableLabels(sources: LabelSources): Labels {
  const keys = Object.keys({ ...sources.namespace, ...sources.own, ...sources.workload }).sort();
  return Object.fromEntries(
    keys.flatMap((key): [string, string][] => {
      const value = selectableLabel(sources, key);
      return value === null ? [] : [[key, value]];
    }),
  );
}

/** Returns the chosen labels that have a value, under their exported names, such as `label_team`. */
export function exportedLabels(keys: readonly string[], labels: Labels | null): Record<string, string> {
  return Object.fromEntries(
    keys.flatMap((key): [string, string][] => {
      const value = valueIn(labels, key);
      return value === null ? [] : [[exportedLabelName(key), value]];
    }),
  );
}
