import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { Clock } from '#platform/config';
import { ErrorWithRemedy, sources, type Connection } from '#platform/kubernetes';
import type { MetricSource } from '../metric-source.js';
import { CredentialRenewer } from './credential-renewer.js';
import type { FileConnection } from './file-connection.js';
import { loadCredentials } from './load-credentials.js';

const notInFile = (): ErrorWithRemedy =>
  new ErrorWithRemedy(
    'unauthorized',
    "This cluster's credentials come from the configuration file, but this server's file does not have the cluster.",
    'Add it to the file that KUBETIDE_CONFIG names, on every replica. Or give it credentials, or pause or delete it.',
  );

/**
 * The connections in this replica's configuration file, by the URL of their API server. The database has no paths, and
 * its CAs and proxy are only for display. So neither a caller nor a restored backup can run a program, read a file or
 * send these credentials elsewhere.
 */
@Injectable()
export class FileConnections implements OnApplicationShutdown {
  private entries = new Map<string, { file: FileConnection; renewer: CredentialRenewer }>();
  private reading: Promise<void> | undefined;

  constructor(private readonly clock: Clock) {}

  /** A connection that has not changed keeps its credentials. */
  replace(files: readonly FileConnection[]): void {
    const before = this.entries;
    this.entries = new Map(
      files.map((file) => {
        const known = before.get(file.endpoint.server);
        if (known?.file.equals(file)) return [file.endpoint.server, known];
        const renewer = new CredentialRenewer((signal) => loadCredentials(file, signal), this.clock);
        return [file.endpoint.server, { file, renewer }];
      }),
    );
    for (const [server, entry] of before) if (this.entries.get(server) !== entry) entry.renewer.close();
  }

  /** A new cluster is stored before its connection arrives here, so its requests wait until the file has been read. */
  awaitReading(reading: Promise<void>): void {
    this.reading = reading;
  }

  /** The connection follows later changes to the file. Its requests fail while the file does not have the cluster. */
  connectionFor(server: string, source: MetricSource): Connection {
    const renewer = (): CredentialRenewer | undefined => {
      const entry = this.entries.get(server);
      const isAllowed = !sources[source].sendsCredentialsToNodes || entry?.file.source === source;
      return isAllowed ? entry?.renewer : undefined;
    };
    return {
      server,
      renewal: {
        current: async () => {
          if (!renewer()) await this.reading;
          return renewer()?.current() ?? Promise.reject(notInFile());
        },
        refused: (connection) => renewer()?.refused(connection) ?? false,
      },
    };
  }

  onApplicationShutdown(): void {
    this.replace([]);
  }
}
