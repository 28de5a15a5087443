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
    const hashes = TABLES.map((entity) =>
      readForCluster(
        this.dataSource,
        `SELECT sum(hashtextextended(stored::text, 0))::text AS hash
         FROM ${this.dataSource.getMetadata(entity).tableName} AS stored WHERE cluster_id = $1`,
        [clusterId],
      ),
    );
    return JSON.stringify(await Promise.all([...hashes, this.kills.during(clusterId, span)]));
  }
}
