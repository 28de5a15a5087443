import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Prices1767571230000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE price (
        id serial CONSTRAINT price_pkey PRIMARY KEY,
        cluster_id integer,
        node_selector text,
        applies_from timestamptz NOT NULL,
        node_hour double precision,
        core_hour double precision,
        gib_hour double precision,
        gpu_hour double precision,
        claim_gib_hour double precision,
        sent_gib double precision
      )`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE price');
  }
}
