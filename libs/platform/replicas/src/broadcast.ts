import { Injectable } from '@nestjs/common';
import { filter, map, Subject, type Observable } from 'rxjs';
import type { EntityManager } from 'typeorm';
import { Log } from '#platform/config';
import { Connections } from '#platform/database';
import { CHANNEL, ListenConnection } from './listen-connection.js';

export type Topic =
  'cluster-changed' | 'round-finished' | 'leases-changed' | 'session-ended' | 'bindings-changed';

/** Sends an event to every replica with NOTIFY, and to this one synchronously. Delivery is not guaranteed. */
@Injectable()
export class Broadcast {
  private readonly events = new Subject<{ topic: string; id: number }>();

  constructor(
    private readonly listener: ListenConnection,
    private readonly connections: Connections,
    private readonly log: Log,
  ) {
    listener.notifications.subscribe((payload) => {
      const [sender, topic = '', id] = payload.split('/');
      if (sender !== connections.name) this.events.next({ topic, id: Number(id) });
    });
  }

  /** Call this after the commit. `id` is the ID of the cluster that the event is about, if there is one. */
  send(topic: Topic, id = 0): void {
    this.events.next({ topic, id });
    this.listener
      .query('SELECT pg_notify($1, $2)', [CHANNEL, `${this.connections.name}/${topic}/${id}`])
      .catch((error: unknown) =>
        this.log.debug({ topic, err: error }, 'Could not notify the other replicas'),
      );
  }

  /** Sends an event if the transaction commits. It names no sender, so that this replica receives it too. */
  async sendAtCommit(transaction: EntityManager, topic: Topic): Promise<void> {
    await transaction.query('SELECT pg_notify($1, $2)', [CHANNEL, `/${topic}/0`]);
  }

  /** Emits the cluster ID of each event on this topic. */
  of(topic: Topic): Observable<number> {
    return this.events.pipe(
      filter((event) => event.topic === topic),
      map(({ id }) => id),
    );
  }
}
