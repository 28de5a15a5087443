import { describe, expect, it } from '@jest/globals';
import { redactCredentials } from './redact-credentials.js';

describe('redactCredentials', () => {
  it.each([
    ['an input field', '{ token: "secret", name: "a" }', '{ token: "PASTE_HERE", name: "a" }'],
    ['a default value', '($token: String! = "secret")', '($token: String! = "PASTE_HERE")'],
    ['a longer name', '{"prodToken":"secret"}', '{"prodToken":"PASTE_HERE"}'],
    ['escaped quotes', '{"kubeconfig": "{\\"a\\": \\"secret\\"}"}', '{"kubeconfig": "PASTE_HERE"}'],
    ['a block string', 'kubeconfig: """\nuser: "secret"\n""" a', 'kubeconfig: "PASTE_HERE" a'],
    ['lines pasted into a string', 'clientKey: "BEGIN\nsecret\nEND" a', 'clientKey: "PASTE_HERE" a'],
    ['a string not yet closed', 'token: "secret', 'token: "PASTE_HERE"'],
  ])('removes a credential from %s', (_case, text, saved) => {
    expect(redactCredentials(text)).toBe(saved);
  });

  it.each(['{ token: $token, server: "https://a" }', '($token: String = null, $name: String = "token")'])(
    'leaves %s as it is',
    (text) => {
      expect(redactCredentials(text)).toBe(text);
    },
  );
});
