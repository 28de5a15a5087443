import { Injectable } from '@nestjs/common';
import { readForCluster } from '#platform/database';
import { DataSource } from 'typeorm';
import type { Span } from '#core/storage';
import { parseQuantity } from '#platform/common';
import { IncidentKind } from '../incident-kind.js';

/** `SIGKILL` means an exit with code 137, which is how some runtimes report an OOM kill. */
export type KillCause = 'OOM' | 'SIGKILL' | 'EVICTION';

/** A summary of the deaths that share a workload, container name, container role and cause. */
export interface OomKill {
  namespace: string;
  workloadKind: string;
  workload: string;
  role: string | null;
  /** The container's name. For an eviction, this is the container that the kubelet blamed, or else the pod's first. */
  name: string;
  cause: KillCause;
  /** The highest memory limit at which a container was killed. Null if none had a limit, and for an eviction. */
  limitBytes: number | null;
  /** The highest memory usage that the kubelet reported in an eviction message. */
  usedBytes: number | null;
}

/**
 * Finds the deaths that were, or may have been, caused by lack of memory. Probe kills and requested stops are
 * excluded.
 */
@Injectable()
export class OomKills {
  constructor(private readonly dataSource: DataSource) {}

  async during(clusterId: number, { start, end }: Span): Promise<OomKill[]> {
    const { OOM_KILL, CRASH, EVICTION } = IncidentKind;
    const rows = await readForCluster<Omit<OomKill, 'usedBytes'> & { used: (string | null)[] }>(
      this.dataSource,
      `SELECT incident.namespace, incident.workload_kind AS "workloadKind", incident.workload, role,
              coalesce(details ->> 'container', incident.name) AS name,
              CASE kind WHEN $4 THEN 'OOM' WHEN $5 THEN 'SIGKILL' ELSE 'EVICTION' END AS cause,
              max((details #>> '{resources,limits,memoryBytes}')::float8) FILTER (WHERE kind <> $6) AS "limitBytes",
              array_agg(DISTINCT substring(CASE kind WHEN $6 THEN details ->> 'message' END FROM 'was using (\\w+)')) AS used
       FROM incident LEFT JOIN component ON component.cluster_id = incident.cluster_id AND component.id = component_id
       WHERE incident.cluster_id = $1 AND at >= $2 AND at < $3 AND incident.workload IS NOT NULL
         AND (kind = $4 OR kind = $5 AND details ->> 'exitCode' = '137'
              OR kind = $6 AND details ->> 'message' LIKE '%low on resource: memory%')
       GROUP BY 1, 2, 3, 4, 5, 6`,
      [clusterId, new Date(start), new Date(end), OOM_KILL, CRASH, EVICTION],
    );
    return rows.map(({ used, ...kill }) => ({
      ...kill,
      usedBytes: Math.max(...used.map((quantity) => parseQuantity(quantity) ?? 0)) || null,
    }));
  }
}
