// What the objects that the configuration file can define have in common.
import { Field } from '@nestjs/graphql';
import { isEqual } from 'es-toolkit';
import type { InputErrors } from './input-errors.js';
import { UserErrorCode } from './user-error.js';

export const InConfigFileField = (): PropertyDecorator =>
  Field(() => Boolean, {
    description: 'Whether the configuration file defines it, which makes it read-only.',
  });

/** Adds an error, and returns true, if the configuration file defines the object. */
export function refuseIfInConfigFile(row: { inConfigFile: boolean }, errors: InputErrors): boolean {
  if (row.inConfigFile)
    errors.addMessage('The configuration file defines this. Change it there.', UserErrorCode.READ_ONLY);
  return row.inConfigFile;
}

/** An entry of the configuration file, as the input of a mutation, with the place to report its errors. */
export interface FileEntry<Input> {
  input: Input;
  errors: InputErrors;
}

/** A change that the configuration file made, for the audit trail. */
export interface FileChange {
  /** The mutation that would have made the same change. */
  mutation: string;
  id: number | null;
  name: string;
  arguments: object;
}

/**
 * Describes how a row of this kind, such as "cluster", was created, updated or deleted. Returns nothing if none of
 * `fields` changed. Only their names are recorded, because the values may be secret.
 */
export function fileChange<Row extends { id: number; name: string }>(
  kind: string,
  before: Row | null,
  after: Row | null,
  fields: readonly (keyof Row)[] = [],
): FileChange[] {
  const row = after ?? before;
  const changed = before && after && fields.filter((field) => !isEqual(before[field], after[field]));
  if (!row || changed?.length === 0) return [];
  const verb = before ? (after ? 'Update' : 'Delete') : 'Create';
  return [{ mutation: kind + verb, id: row.id, name: row.name, arguments: changed ? { changed } : {} }];
}
