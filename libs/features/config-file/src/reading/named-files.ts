import { readFileSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { InvalidValueError, type InputErrors } from '#platform/api';

const MAX_MIB = 4;

/** Follows symbolic links, which is how Kubernetes replaces the files of a ConfigMap or a Secret. */
function stampOf(path: string): string {
  try {
    const { ino, size, mtimeMs, ctimeMs } = statSync(path);
    return [ino, size, mtimeMs, ctimeMs].join();
  } catch {
    return 'missing';
  }
}

/** The file is UTF-8 unless a byte-order mark says UTF-16, which PowerShell's > operator writes. */
function readText(path: string): string {
  try {
    const stats = statSync(path);
    if (!stats.isFile()) throw new InvalidValueError('is not a regular file.');
    if (stats.size > MAX_MIB * 2 ** 20) throw new InvalidValueError(`is larger than ${MAX_MIB} MiB.`);
    return legacyHookDecode(readFileSync(path));
  } catch (error) {
    if (error instanceof InvalidValueError) throw error;
    // The path is not quoted, because a secret is easily pasted in its place.
    const { code = 'unknown' } = error as NodeJS.ErrnoException;
    throw new InvalidValueError(code === 'ENOENT' ? 'does not exist.' : `cannot be read (${code}).`);
  }
}

/** Reads the configuration file and the files that it names, and tells when any of them has changed since. */
export class NamedFiles {
  readonly folder: string;
  private readonly stamps = new Map<string, string>();

  constructor(configPath: string) {
    this.folder = dirname(configPath);
  }

  /** Call this before the file is read, so that a change during the read is noticed. */
  watch(name: string): string {
    const path = resolve(this.folder, name);
    if (!this.stamps.has(path)) this.stamps.set(path, stampOf(path));
    return path;
  }

  /** Throws an InvalidValueError if the file cannot be read or is empty. */
  read(name: string): string {
    const text = readText(this.watch(name));
    if (!text.trim()) throw new InvalidValueError('is empty.');
    return text;
  }

  /** Returns a field that is given either directly or as the file that `<field>File` names. */
  textOf<Name extends string>(
    entry: Partial<Record<NoInfer<Name> | `${NoInfer<Name>}File`, string>>,
    field: Name,
    errors: InputErrors,
  ): string | undefined {
    const fileField = `${field}File` as const;
    const name = entry[fileField];
    if (name === undefined) return entry[field];
    if (entry[field] !== undefined) errors.at(field).add(`cannot be given together with ${fileField}.`);
    return errors.at(fileField).attempt(() => this.read(name));
  }

  /** Describes the files that have changed. It is empty if none has, and differs after each further change. */
  changes(): string {
    return [...this.stamps]
      .flatMap(([path, before]) => {
        const now = stampOf(path);
        return now === before ? [] : `${path} ${now}`;
      })
      .join();
  }
}
