import { Injectable } from '@nestjs/common';
import pLimit from 'p-limit';
import type { PoolClient, QueryConfig } from 'pg';
import { Subject } from 'rxjs';
import { DataSource } from 'typeorm';
import { poolOf } from '#database';

export const CHANNEL = 'kubetide';
/** A connection that has died without a word is given up after this long. */
const PATIENCE_MS = 10_000;

/** One kept connection, on which this server listens to the others. No load of queries can make it wait for the pool. */
@Injectable()
export class Line {
  /** The payloads that other servers send. Those sent while the connection is broken are missed. */
  readonly heard = new Subject<string>();
  private readonly oneAtATime = pLimit(1);
  private client: PoolClient | null = null;
  private closed = false;

  constructor(private readonly dataSource: DataSource) {}

  /** Connects again if the last connection has broken. */
  query<Row extends object>(text: string, values: unknown[] = []): Promise<Row[]> {
    return this.oneAtATime(async () => {
      if (this.closed) throw new Error('The server is stopping.');
      try {
        const client = this.client ?? (await this.connect());
        return (await client.query<Row>(patiently(text, values))).rows;
      } catch (error) {
        this.hangUp();
        throw error;
      }
    });
  }

  close(): Promise<void> {
    return this.oneAtATime(() => {
      this.closed = true;
      this.hangUp();
    });
  }

  private async connect(): Promise<PoolClient> {
    const client = (this.client = await poolOf(this.dataSource).connect());
    client.on('error', () => this.client === client && this.hangUp());
    client.on('notification', ({ payload = '' }) => this.heard.next(payload));
    await client.query(patiently(`LISTEN ${CHANNEL}`, []));
    return client;
  }

  private hangUp(): void {
    const { client } = this;
    this.client = null;
    client?.release(true);
  }
}

const patiently = (text: string, values: unknown[]): QueryConfig & { query_timeout: number } => ({
  text,
  values,
  query_timeout: PATIENCE_MS,
});
