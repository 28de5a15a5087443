import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import type { Span } from '#storage';
import { IncidentKind } from '../incident-kind.js';

/** Of the containers of one name in one workload. */
export interface OomKilled {
  namespace: string;
  workloadKind: string;
  workload: string;
  name: string;
  /** The highest limit at which one was killed. Null if none had a limit. */
  limitBytes: number | null;
}

@Injectable()
export class OomKills {
  constructor(private readonly dataSource: DataSource) {}

  during(clusterId: number, { start, end }: Span): Promise<OomKilled[]> {
    return this.dataSource.query(
      `SELECT namespace, workload_kind AS "workloadKind", workload, name,
              max((details #>> '{resources,limits,memoryBytes}')::float8) AS "limitBytes"
       FROM incident WHERE cluster_id = $1 AND kind = $2 AND at >= $3 AND at < $4 AND workload IS NOT NULL GROUP BY 1, 2, 3, 4`,
      [clusterId, IncidentKind.OOM_KILL, new Date(start), new Date(end)],
    );
  }
}
