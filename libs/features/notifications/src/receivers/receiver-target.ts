import type { Repository } from 'typeorm';
import { InvalidValueError, parseId, type InputErrors, type Rights } from '#platform/api';
import { formatLabelSelector, parseLabelSelector, SelectorError } from '#platform/kubernetes';
import { parseCertificates, parseToken, type CredentialCipher } from '#platform/secrets';
import type { Destination } from '../sending/post-json.js';
import type { ReceiverUpdateInput } from './receiver-inputs.js';
import type { ReceiverKind } from './receiver-kind.js';
import { parseReceiverUrl } from './receiver-url.js';
import { receiverAudience, UNREADABLE_ADDRESS, type ReceiverEntity } from './receiver.entity.js';
import { managesReceiver } from './receiver.js';

/** Where a receiver's messages are sent, and in which format. */
export interface ReceiverTarget extends Destination {
  kind: ReceiverKind;
}

/** Returns the row that the `id` argument names, or null after adding an error. */
export async function findRow(
  rows: Repository<ReceiverEntity>,
  idArgument: string,
  rights: Rights,
  errors: InputErrors,
): Promise<ReceiverEntity | null> {
  const id = parseId(idArgument);
  const row = id === null ? null : await rows.findOneBy({ id });
  if (row && managesReceiver(rights, row)) return row;
  errors.at('id').addNotFound('receiver');
  return null;
}

/** Returns a saved receiver's target, or null if its address cannot be decrypted. */
export function storedTarget(row: ReceiverEntity, cipher: CredentialCipher): ReceiverTarget | null {
  const address = cipher.open(row.sealedAddress, receiverAudience(row.origin));
  return address && { ...address, kind: row.kind, certificateAuthority: row.certificateAuthority };
}

/** Parses an optional field. Returns undefined if it is omitted or invalid, and null if it was cleared. */
export function readOptional<T>(
  text: string | null | undefined,
  errors: InputErrors,
  parse: (text: string) => T,
) {
  if (text === undefined) return undefined;
  return text?.trim() ? errors.attempt(() => parse(text)) : null;
}

export function parseSelector(text: string): string | null {
  try {
    return formatLabelSelector(parseLabelSelector(text)) || null;
  } catch (error) {
    throw error instanceof SelectorError ? new InvalidValueError(`cannot be read. ${error.message}`) : error;
  }
}

function mergeUrl(
  input: ReceiverUpdateInput,
  kind: ReceiverKind,
  row: ReceiverEntity | null,
  stored: ReceiverTarget | null,
): URL {
  if (typeof input.url === 'string') return parseReceiverUrl(input.url, kind);
  if (!row || input.url === null) throw new InvalidValueError('is required.');
  if (!stored) throw new InvalidValueError(UNREADABLE_ADDRESS);
  if (kind !== row.kind) throw new InvalidValueError('must be given again when the kind changes.');
  return new URL(stored.url);
}

/**
 * Applies `input` to `row`, which is null for a new receiver, and returns the target. Returns null if there are
 * errors.
 */
export function mergeTarget(
  input: ReceiverUpdateInput,
  row: ReceiverEntity | null,
  stored: ReceiverTarget | null,
  errors: InputErrors,
): ReceiverTarget | null {
  const kind = input.kind === undefined ? row?.kind : input.kind;
  if (!kind) errors.at('kind').add('is required.');
  const url = kind && errors.at('url').attempt(() => mergeUrl(input, kind, row, stored));
  const givenCa = readOptional(
    input.certificateAuthority,
    errors.at('certificateAuthority'),
    parseCertificates,
  );
  let token = readOptional(input.token, errors.at('token'), parseToken) ?? null;

  if (url && row?.hasToken && input.token === undefined) {
    if (!stored) errors.at('token').add('cannot be decrypted. Give it again, or clear it.');
    // Several operators share a receiver, and one must not be able to send another's token to a path of its own.
    else if (row.scope && url.href !== stored.url)
      errors.at('token').add('must be given again, or cleared, since the URL has changed.');
    else if (url.origin === row.origin) token = stored.token;
    else errors.at('token').add('must be given again, or cleared, since the URL has a new origin.');
  }
  if (token && url && (url.username || url.password)) {
    errors
      .at('token')
      .add('cannot be sent along with the user and password in the URL. Keep one of the two.');
  }
  if (!kind || !url || errors.found) return null;
  const certificateAuthority = givenCa === undefined ? (row?.certificateAuthority ?? null) : givenCa;
  return { url: url.href, token, kind, certificateAuthority };
}
