import { createHash, randomBytes } from 'node:crypto';

/** The prefix lets people and secret scanners recognize a relay's token. */
const PREFIX = 'kubetide_relay_';
const RANDOM_BYTES = 32;

export const newRelayToken = (): string => PREFIX + randomBytes(RANDOM_BYTES).toString('hex');

/** A token is too random to guess from its hash, so a slow password hash would add nothing. */
export const relayTokenHash = (token: string): string => createHash('sha256').update(token).digest('hex');
