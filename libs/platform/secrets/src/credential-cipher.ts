import { createCipheriv, createDecipheriv, createHmac, hkdfSync, randomBytes, scryptSync } from 'node:crypto';
import type { Settings } from '#platform/config';

// An envelope is: version, nonce, tag, ciphertext. The version fixes the cipher and the key derivation.
const VERSION = 1;
const CIPHER = 'aes-256-gcm';
const KEY_BYTES = 32;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;
const TAG_START = 1 + NONCE_BYTES;
const CIPHERTEXT_START = TAG_START + TAG_BYTES;
// The salt is fixed, since every replica must derive the same key from the setting alone.
const SALT = 'kubetide cluster credentials';
const SCRYPT_COST = { N: 2 ** 15, r: 8, p: 1, maxmem: 64 * 1024 * 1024 };
const DIGEST_LENGTH = 10;

/** An encrypted envelope. The type parameter records what it contains. */
export type Sealed<Secret> = Buffer & { readonly secret?: Secret };

/**
 * Encrypts (seals) secrets for storage. Each envelope is bound to an audience, which names the server that the secret
 * is sent to, so that editing the database cannot redirect a token.
 */
export class CredentialCipher {
  readonly #key: Buffer;
  readonly #digestKey: Buffer;

  constructor(settings: Pick<Settings, 'secretKey'>) {
    this.#key = scryptSync(settings.secretKey, SALT, KEY_BYTES, SCRYPT_COST);
    this.#digestKey = Buffer.from(hkdfSync('sha256', this.#key, '', 'digests', KEY_BYTES));
  }

  /** Returns a short keyed hash. It shows whether a secret has changed, and without the key no guess can be tested. */
  digest(text: string): string {
    return createHmac('sha256', this.#digestKey).update(text).digest('base64url').slice(0, DIGEST_LENGTH);
  }

  seal<Secret extends object>(secret: Secret, audience: string): Sealed<Secret> {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, this.#key, nonce).setAAD(Buffer.from(audience));
    const ciphertext = Buffer.concat([cipher.update(JSON.stringify(secret)), cipher.final()]);
    return Buffer.concat([Buffer.of(VERSION), nonce, cipher.getAuthTag(), ciphertext]);
  }

  /**
   * Decrypts an envelope. Returns null if it is damaged, has another version, or was sealed with another key or
   * audience.
   */
  open<Secret>(envelope: Sealed<Secret> | null, audience: string): Secret | null {
    if (envelope?.[0] !== VERSION) return null;
    try {
      const nonce = envelope.subarray(1, TAG_START);
      const decipher = createDecipheriv(CIPHER, this.#key, nonce, { authTagLength: TAG_BYTES })
        .setAAD(Buffer.from(audience))
        .setAuthTag(envelope.subarray(TAG_START, CIPHERTEXT_START));
      const text = Buffer.concat([decipher.update(envelope.subarray(CIPHERTEXT_START)), decipher.final()]);
      return JSON.parse(text.toString()) as Secret;
    } catch {
      return null;
    }
  }
}
