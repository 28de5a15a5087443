import { once } from 'node:events';
import { setFlagsFromString } from 'node:v8';
import { pino } from 'pino';
import { Relay } from './relay.js';
import { readSettings, type RelayFlags } from './settings.js';

/** Runs the relay until it is told to stop. */
export async function runRelay(flags: RelayFlags): Promise<void> {
  const settings = readSettings(flags, process.env);
  if (Array.isArray(settings)) {
    console.error(['kubetide: These settings are not valid:', ...settings].join('\n  '));
    process.exit(1);
  }
  // Replies pass through as short-lived buffers, which only a garbage collection frees. A small young generation is
  // collected often.
  setFlagsFromString('--semi-space-growth-factor=1');
  process.stdout.on('error', () => undefined);
  const log = pino(
    {
      level: settings.logLevel,
      base: null,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
    },
    process.stdout,
  );
  const relay = new Relay(settings, log);
  await Promise.race([once(process, 'SIGTERM'), once(process, 'SIGINT')]);
  await relay.stop();
}
