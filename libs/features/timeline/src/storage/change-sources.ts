// The timeline is read from three tables, so that each fact is stored once.
import { omit } from 'es-toolkit';
import type { ComponentInfo } from '#core/processing';
import { INCIDENT_COLUMNS, IncidentKind, SUBJECT_SQL, type StoredIncident } from '#features/incidents';
import { ChangeKind } from '../change-kind.js';
import { fieldsOf, summaryOf, type TemplateChange } from '../rollouts/changes.js';
import { ROLLOUT_COLUMNS } from '../rollouts/rollout.js';
import type { ChangeDetails } from './entities.js';

/** An entry of the timeline, from any of the tables. */
export interface StoredChange {
  clusterId: number;
  /** Unique only within its table. */
  id: number;
  kind: ChangeKind;
  at: Date;
  lastAt: Date;
  count: number;
  subject: ComponentInfo;
  summary: string;
  details: ChangeDetails;
  rollout?: TemplateChange;
  incident?: StoredIncident;
}

/** One table's part in the timeline. The texts are SQL. */
export interface ChangeSource {
  /** The prefix of its entries' ids. */
  name: string;
  table: string;
  kinds: readonly ChangeKind[];
  at: string;
  lastAt: string;
  /** What a search looks in, besides the names. */
  text: string;
  columns: string;
  /** Whether it has the column `pods`. */
  listsPods?: true;
  toChange(row: never): StoredChange;
}

const { ROLLOUT, INCIDENT } = ChangeKind;

const INCIDENT_LABELS: Record<IncidentKind, string> = {
  OOM_KILL: 'was OOM-killed',
  CRASH: 'crashed',
  PROBE_FAILURE: 'was killed after a failed probe',
  EVICTION: 'Evicted',
  NODE_NOT_READY: 'Outage',
};

/** It leaves out the incident's message, which may quote a log that the API key may not read. */
const INCIDENT_SUMMARY = `concat(
  CASE level WHEN 'CONTAINER' THEN 'Container ' || name || ' ' END,
  CASE kind ${Object.entries(INCIDENT_LABELS)
    .map(([kind, label]) => `WHEN '${kind}' THEN '${label}'`)
    .join(' ')} END,
  CASE kind WHEN '${IncidentKind.CRASH}' THEN ' with exit code ' || (details ->> 'exitCode')
            WHEN '${IncidentKind.NODE_NOT_READY}' THEN ': ' || (details ->> 'reason') END)`;

/** Among entries with the same time, those of a later source come first. */
export const SOURCES: readonly ChangeSource[] = [
  {
    name: 'rollout',
    table: 'rollout',
    kinds: [ROLLOUT],
    at: 'at',
    lastAt: 'last_at',
    text: `concat(other_fields::text, (
      SELECT string_agg(concat_ws(' ', (item ->> 'container') || ':', replace(item ->> 'field', '_', ' '),
                                  'from', item ->> 'before', 'to', item ->> 'after'), ' ')
      FROM jsonb_array_elements(changes) AS item))`,
    columns: `${ROLLOUT_COLUMNS}, last_at AS "lastAt", count, ${SUBJECT_SQL} AS subject`,
    toChange: (row: TemplateChange & Omit<StoredChange, 'kind' | 'summary' | 'details'>) => ({
      ...row,
      kind: ROLLOUT,
      summary: summaryOf(row),
      details: { fields: fieldsOf(row), containerChanges: row.changes },
      rollout: row,
    }),
  },
  {
    name: 'change',
    table: 'timeline_change',
    kinds: Object.values(ChangeKind).filter((kind) => kind !== ROLLOUT && kind !== INCIDENT),
    at: 'at',
    lastAt: 'last_at',
    text: 'summary',
    columns: `cluster_id AS "clusterId", id, kind, at, last_at AS "lastAt", count, summary, details,
      ${SUBJECT_SQL} AS subject`,
    listsPods: true,
    toChange: (row: StoredChange) => row,
  },
  {
    name: 'incident',
    table: 'incident',
    kinds: [INCIDENT],
    at: 'first_at',
    lastAt: 'at',
    text: `concat_ws(' ', ${INCIDENT_SUMMARY}, kind, details ->> 'reason')`,
    columns: `${INCIDENT_COLUMNS}, ${INCIDENT_SUMMARY} AS summary`,
    toChange: (incident: StoredIncident & { summary: string }) => ({
      ...omit(incident, ['kind']),
      kind: INCIDENT,
      at: incident.firstAt,
      lastAt: incident.at,
      details: { reason: incident.kind },
      incident,
    }),
  },
];
