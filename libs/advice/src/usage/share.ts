import type { Labels, Subject } from '#processing';
import type { Figures } from './figures.js';

/** The least part of a cluster that a report tells apart. */
export interface Share extends Pick<Subject, 'namespace' | 'workloadKind' | 'workload'> {
  /** Where to look for a label, in order. */
  labels: (Labels | null | undefined)[];
  /** Its pods were on virtual nodes, and took nothing from what was allocatable. */
  virtual: boolean;
  figures: Figures;
}

/** A cluster over one period. */
export interface Division {
  shares: Share[];
  /** The nodes' own, with what was allocatable as allocated. */
  whole: Figures;
  coverage: number;
}
