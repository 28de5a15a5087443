import { Column, Entity, PrimaryColumn } from 'typeorm';

/** A running kubetide process. */
@Entity('replica')
export class Replica {
  /** The replica's name, which is also the `application_name` of its connections. */
  @PrimaryColumn('text')
  name!: string;

  /** When its membership expires, on the database's clock. Null once another replica has evicted it. */
  @Column('timestamptz', { name: 'alive_until', nullable: true })
  aliveUntil!: Date | null;

  /** The ids of the clusters whose relays are connected to it. */
  @Column('integer', { name: 'relayed_clusters', array: true, default: [] })
  relayedClusters!: number[];
}
