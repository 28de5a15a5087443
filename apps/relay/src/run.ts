import { once } from 'node:events';
import { pino } from 'pino';
import { keepMemoryLow } from './memory.js';
import { Relay } from './relay.js';
import { readSettings, type RelayFlags } from './settings.js';

/** Runs the relay until it is told to stop. */
export async function runRelay(flags: RelayFlags): Promise<void> {
  const settings = readSettings(flags, process.env);
  if (Array.isArray(settings)) {
    console.error(['kubetide: These settings are not valid:', ...settings].join('\n  '));
    process.exit(1);
  }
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
  const relay = new Relay(settings, log, keepMemoryLow());
  await Promise.race([once(process, 'SIGTERM'), once(process, 'SIGINT')]);
  await relay.stop();
}
