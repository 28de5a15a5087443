import { Column, Entity, PrimaryColumn } from 'typeorm';
import { Distributed } from '#platform/database';

/** The kind of a cluster's one row that lists the kinds that could be read. The others' rows count only while listed. */
export const READABLE_KINDS = 'ReadableKinds';

/** The stored form of a state: two JSON objects, which together are the state. */
export interface StateText {
  own: string;
  common: string;
}

/** A period in which an API object did not change. The periods of one name never overlap, even if it is reused. */
@Entity('object_state')
@Distributed()
export class ObjectStateEntity implements StateText {
  @PrimaryColumn('integer', { name: 'cluster_id' })
  clusterId!: number;

  @PrimaryColumn({ type: 'text', collation: 'C' })
  kind!: string;

  /** The start of the first round without this state, or infinity. */
  @PrimaryColumn('timestamptz', { name: 'ends_at' })
  endsAt!: Date;

  /** `namespace/name`, or `name`. */
  @PrimaryColumn({ type: 'text', collation: 'C' })
  path!: string;

  /** The start of the first round with this state. */
  @Column('timestamptz', { name: 'starts_at' })
  startsAt!: Date;

  /** What differs between replicas, such as the UID. */
  @Column('text')
  own!: string;

  /** What replicas usually share, so that it is held in memory and parsed only once. */
  @Column('text')
  common!: string;
}
