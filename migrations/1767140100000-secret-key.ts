import type { MigrationInterface, QueryRunner } from 'typeorm';

export class SecretKey1767140100000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    // One row. `proof` is an envelope that only the key in use opens; `name` is random, and new with each key.
    await runner.query(`
      CREATE TABLE secret_key (name text NOT NULL, proof bytea);
      CREATE UNIQUE INDEX secret_key_one_row ON secret_key ((true));
      INSERT INTO secret_key (name) VALUES (left(gen_random_uuid()::text, 8));
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE secret_key');
  }
}
