import { Injectable } from '@nestjs/common';
import { ClusterClients, ClusterRegistry } from '#core/clusters';
import { Processing } from '#core/processing';
import { Rounds } from '#core/storage';
import { Clock, Log, Settings } from '#platform/config';
import { Broadcast } from '#platform/replicas';
import { Observers } from '../observers/observers.js';
import { ReadPool } from './read-pool.js';
import { Recovery } from './recovery.js';
import { RoundStarter } from './round-starter.js';

/** Bundles the providers that rounds need, for the per-cluster classes, which Nest does not construct. */
@Injectable()
export class RoundServices {
  /** cAdvisor reads have limits of their own, so that they take no places from summaries. */
  readonly cadvisorPool = new ReadPool();

  constructor(
    readonly registry: ClusterRegistry,
    readonly clients: ClusterClients,
    readonly processing: Processing,
    readonly rounds: Rounds,
    readonly recovery: Recovery,
    readonly starter: RoundStarter,
    readonly pool: ReadPool,
    readonly observers: Observers,
    readonly broadcast: Broadcast,
    readonly settings: Settings,
    readonly clock: Clock,
    readonly log: Log,
  ) {}
}
