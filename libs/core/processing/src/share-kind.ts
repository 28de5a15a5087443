/** The kinds of usage share. The kind is stored as the share's name, so the values must not change. */
export const ShareKind = {
  PODS: 'pods',
  /** Pods on virtual nodes, which do not use any node's allocatable resources. */
  VIRTUAL_PODS: 'virtual pods',
  CLAIMS: 'claims',
  /** The total of a node class. It has nodes' own values, so it must not be added to the shares of pods. */
  NODES: 'nodes',
  /** Every round that stores shares has a marker with a CPU request of 0. Rounds stored by version 0.1.0 have none. */
  MARKER: 'marker',
};
