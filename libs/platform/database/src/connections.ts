import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import type { Client } from 'pg';

// PostgreSQL limits application_name to 63 printable ASCII characters.
const HOST = hostname()
  .replace(/[^\w.-]/g, '')
  .slice(-40);

/** This replica's connections to the database. */
export class Connections {
  /** The connections' `application_name`. It also identifies this run of the replica in the tables. */
  readonly name = `kubetide ${HOST} ${randomBytes(6).toString('hex')}`;
  private readonly clients = new Set<Client>();

  async register(client: Client): Promise<void> {
    this.clients.add(client);
    client.once('end', () => this.clients.delete(client));
    // The name is set after connecting, so that an application_name in the URL cannot override it.
    // Compiling a statement with a label selector takes several times as long as running it.
    await client.query(`SELECT set_config('application_name', $1, false), set_config('jit', 'off', false)`, [
      this.name,
    ]);
  }

  /**
   * Closes every connection, which fails its running statement. After a failover, statements could otherwise hang for
   * 15 minutes or forever.
   */
  destroyAll(): void {
    for (const { connection } of this.clients) connection.stream.destroy();
  }
}
