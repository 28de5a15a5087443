import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import type { Span } from '#core/storage';
import { OomKills } from '#features/incidents';
import { WorkloadSpec } from '#features/timeline';
import { readForCluster } from '#platform/database';
import { Autoscaling, ClusterPolicy, NamespacePolicy } from '../policies/entities.js';

const TABLES = [WorkloadSpec, Autoscaling, ClusterPolicy, NamespacePolicy];

/** Detects changes to the evidence that is written apart from rounds: pod templates, policies and OOM kills. */
@Injectable()
export class EvidenceVersion {
  constructor(
    private readonly dataSource: DataSource,
    private readonly kills: OomKills,
  ) {}

  /** Returns text that changes whenever any of that evidence does. It takes far less time than reading it all. */
  async of(clusterId: number, span: Span): Promise<string> {
    // A row's xmin is the transaction that last wrote it, so the row's contents need not be read.
    const hashes = TABLES.map(
      (entity) => `(SELECT sum(hashtextextended(xmin::text, 0))
        FROM ${this.dataSource.getMetadata(entity).tableName} WHERE cluster_id = $1)`,
    );
    const written = readForCluster(this.dataSource, `SELECT ARRAY[${hashes.join()}]::text AS hashes`, [
      clusterId,
    ]);
    return JSON.stringify(await Promise.all([written, this.kills.during(clusterId, span)]));
  }
}
