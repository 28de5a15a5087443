import type { Marker } from '../charts/markers.js';
import type { ChangeKind } from './operations.js';

export const changeKindNames: Record<ChangeKind, string> = {
  ROLLOUT: 'Rollout',
  SCALE: 'Scaling',
  RESIZE: 'Resize',
  NODE_ADDED: 'Node added',
  NODE_REMOVED: 'Node removed',
  NODE_CHANGED: 'Node changed',
  WARNING_EVENT: 'Warning event',
  INCIDENT: 'Incident',
};

export const CHANGE_KINDS = Object.keys(changeKindNames) as ChangeKind[];

const MARKER_KINDS: Partial<Record<ChangeKind, Marker['kind']>> = {
  ROLLOUT: 'rollout',
  WARNING_EVENT: 'warning',
  INCIDENT: 'incident',
};

export const markerKindOf = (kind: ChangeKind): Marker['kind'] => MARKER_KINDS[kind] ?? 'change';
