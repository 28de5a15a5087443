import { Injectable } from '@nestjs/common';
import pRetry from 'p-retry';
import { DataSource } from 'typeorm';
import { floorTo, HOUR_MS } from '../rounds/slot.js';
import { ResourceRepositories } from './resource-repositories.js';

const LOCK_NOT_AVAILABLE = '55P03';

/** The hourly partitions of the frame tables: the only DDL outside the migrations. */
@Injectable()
export class Partitions {
  private readonly ensured = new Map<number, Promise<void>>();

  constructor(
    private readonly dataSource: DataSource,
    private readonly repositories: ResourceRepositories,
  ) {}

  ensure(time: number): Promise<void> {
    const hour = floorTo(time, HOUR_MS);
    let done = this.ensured.get(hour);
    if (!done) {
      done = pRetry(() => this.create(hour), {
        retries: 5,
        minTimeout: 100,
        shouldRetry: ({ error }) => 'code' in error && error.code === LOCK_NOT_AVAILABLE,
      });
      done.catch(() => this.ensured.delete(hour));
      this.ensured.clear();
      this.ensured.set(hour, done);
    }
    return done;
  }

  private create(hour: number): Promise<void> {
    const [from, to] = [new Date(hour).toISOString(), new Date(hour + HOUR_MS).toISOString()];
    return this.dataSource.transaction(async (transaction) => {
      // A statement that waits for a lock makes every later one wait behind it.
      await transaction.query(`SET LOCAL lock_timeout = '1s'`);
      await transaction.query(`SELECT pg_advisory_xact_lock(hashtext('kubetide partitions'))`);
      for (const { frameTable } of this.repositories.all) {
        const name = `${frameTable}_${from.slice(0, 13).replace(/\D/g, '')}`;
        const [{ found }] = await transaction.query<[{ found: boolean }]>(
          'SELECT to_regclass($1) IS NOT NULL AS found',
          [name],
        );
        if (found) continue;
        // Unlike CREATE TABLE ... PARTITION OF, attaching blocks neither readers nor writers.
        await transaction.query(`CREATE TABLE ${name} (LIKE ${frameTable} INCLUDING ALL)`);
        await transaction.query(
          `ALTER TABLE ${frameTable} ATTACH PARTITION ${name} FOR VALUES FROM ('${from}') TO ('${to}')`,
        );
      }
    });
  }
}
