import { createHash } from 'node:crypto';
import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { KubeContext } from '#platform/kubernetes';
import type { ConnectionInput } from '../cluster-inputs.js';
import type { ConnectionSetup } from '../input/merge-connection.js';

/** The fields that only the configuration file has. */
export const FILE_FIELDS = [
  'kubeconfigFile',
  'tokenFile',
  'clientCertificateFile',
  'clientKeyFile',
  'certificateAuthorityFile',
] as const;

export type FileConnectionInput = Pick<ConnectionInput, keyof ConnectionInput> &
  Partial<Record<(typeof FILE_FIELDS)[number], string | null>>;

/** What the files held when they were read. With a login plugin, `credentials` has no token or certificate. */
export interface FileContents extends ConnectionSetup {
  context?: KubeContext;
}

export const namesCredentialFiles = (input: FileConnectionInput): boolean =>
  FILE_FIELDS.some((field) => input[field]);

/**
 * A connection from the configuration file, whose credentials come from other files or from a login plugin. Input
 * through the API is plain data, so it can never be an instance of this class.
 */
export class FileConnection {
  readonly endpoint: ConnectionSetup['endpoint'];
  readonly source: ConnectionSetup['source'];
  /** Changes whenever something that is stored in the database changes. It depends on no secret. */
  readonly digest: string;
  // These use `#`, so that logging a connection cannot print its credentials.
  readonly #input: FileConnectionInput;
  readonly #contents: FileContents;

  /** Relative paths in the input start from `folder`. */
  constructor(
    input: FileConnectionInput,
    readonly folder: string,
    contents: FileContents,
  ) {
    this.#input = input;
    this.#contents = contents;
    this.endpoint = contents.endpoint;
    this.source = contents.source;
    this.digest = createHash('sha256')
      .update(JSON.stringify([this.endpoint, this.source]))
      .digest('base64url');
  }

  input(): FileConnectionInput {
    return this.#input;
  }

  contents(): FileContents {
    return this.#contents;
  }

  equals(other: FileConnection): boolean {
    return isDeepStrictEqual(
      [this.#input, this.#contents, resolve(this.folder)],
      [other.#input, other.#contents, resolve(other.folder)],
    );
  }
}
