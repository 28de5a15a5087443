import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { ContextError } from './context-error.js';

/** Reads the file that a setting refers to. Errors never quote the path, because people paste keys there by mistake. */
export function readNamedFile(
  setting: string,
  path: string,
  folder: string,
  encoding: BufferEncoding = 'base64',
): string {
  try {
    return readFileSync(resolve(folder, path), encoding).trim();
  } catch (error) {
    const { code = 'unknown cause' } = error as NodeJS.ErrnoException;
    throw new ContextError(
      `The file that ${setting} names cannot be read (${code}). A relative path starts from ${folder}.`,
    );
  }
}
