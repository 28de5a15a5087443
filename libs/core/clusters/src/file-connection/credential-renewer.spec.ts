import { setImmediate as turn } from 'node:timers/promises';
import { expect, it } from '@jest/globals';
import { ContextError } from '#platform/kubernetes';
import { ManualClock, MINUTE } from '../../../../../test/support/manual-clock.js';
import { CredentialRenewer } from './credential-renewer.js';

function setUp(lifetimeMs = 10 * MINUTE) {
  const clock = new ManualClock();
  const plugin = { runs: 0, fails: false };
  const renewer = new CredentialRenewer(async () => {
    const token = `token-${++plugin.runs}`;
    await turn();
    if (plugin.fails) throw new ContextError('It failed.');
    return { connection: { token }, expiresAt: clock.now() + lifetimeMs, isFromPlugin: true };
  }, clock);
  /** Returns the token that a request gets after this long, and lets a renewal finish. */
  async function after(ms) {
    clock.advance(ms);
    const { token } = await renewer.current();
    await turn();
    await turn();
    return token;
  }
  return { renewer, plugin, after };
}

it('renews in the background before the expiry, and waits for new credentials after it', async () => {
  const { after } = setUp();
  const tokens = [
    await after(0),
    await after(7 * MINUTE),
    await after(MINUTE),
    await after(0),
    await after(10 * MINUTE),
  ];
  expect(tokens).toEqual(['token-1', 'token-1', 'token-1', 'token-2', 'token-3']);
});

it('keeps valid credentials while the plugin fails, and pauses between its runs', async () => {
  const { after, plugin } = setUp();
  await after(0);
  plugin.fails = true;
  expect([await after(9 * MINUTE), await after(1000), plugin.runs]).toEqual(['token-1', 'token-1', 2]);
  await expect(after(MINUTE)).rejects.toThrow('It failed.');
  await expect(after(1000)).rejects.toThrow('It failed.');
  plugin.fails = false;
  expect(await after(10_000)).toBe('token-4');
});

it('does not run the plugin for each request if its credentials seem to have expired already', async () => {
  const { after } = setUp(-MINUTE);
  expect([await after(0), await after(1000), await after(10_000)]).toEqual(['token-1', 'token-1', 'token-2']);
});

it('renews once for many refusals, and not at once again if the new credentials are refused too', async () => {
  const { renewer, after } = setUp(Infinity);
  const first = await renewer.current();
  expect([renewer.refused(first), renewer.refused(first), await after(0)]).toEqual([true, true, 'token-2']);
  expect([renewer.refused(first), renewer.refused(await renewer.current())]).toEqual([true, false]);
  expect(await after(MINUTE)).toBe('token-2');
  expect([renewer.refused(await renewer.current()), await after(0)]).toEqual([true, 'token-3']);
});
