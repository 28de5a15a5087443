import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Leases1767140200000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query('CREATE TABLE replica (name text PRIMARY KEY, alive_until timestamptz)');
    await runner.query(`
      CREATE TABLE lease (
        cluster_id integer PRIMARY KEY,
        holder text,
        term integer NOT NULL DEFAULT 0,
        nodes integer NOT NULL DEFAULT 0
      )
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE lease, replica');
  }
}
