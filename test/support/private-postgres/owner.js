// A process that owns a private PostgreSQL as the product does, for tests to signal.
import pg from 'pg';
import { startPrivatePostgres } from '#platform/database/light';

const quiet = () => {};
const log = { info: quiet, warn: quiet, error: quiet };

try {
  const server = await startPrivatePostgres({ dataDir: process.argv[2], log });
  process.once('SIGUSR2', () => process.exit(1));
  process.once('SIGINT', async () => {
    const client = new pg.Client(server.url);
    await client.connect();
    await client.query('CREATE TABLE last_write AS SELECT true AS finished');
    await client.end();
    await server.stop();
  });
  process.send({ url: server.url });
} catch (error) {
  process.send({ error: error.message });
}
