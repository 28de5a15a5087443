import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Proxies1767571400004 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE cluster ADD proxy_url text');
    // These clusters have been reached directly even if HTTPS_PROXY is set, and a proxy may have no route to them.
    await runner.query(`UPDATE cluster SET proxy_url = 'direct' WHERE authentication <> 'IN_CLUSTER'`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE cluster DROP proxy_url');
  }
}
