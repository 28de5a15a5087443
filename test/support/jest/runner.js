// Runs each test file in the worker itself. In Jest's sandbox, every file would load, compile and optimize the whole
// server again. Here only the tests' own modules are evaluated again for each file.
import crypto from 'node:crypto';
import { createRequire, register, syncBuiltinESMExports } from 'node:module';
import { pathToFileURL } from 'node:url';
import * as circus from 'jest-circus';
import circusRunner from 'jest-circus/runner';

register('./module-hooks.js', import.meta.url);

// Jest has source maps only for what it loads itself, and it hides the frames that Node calls <anonymous>.
process.setSourceMapsEnabled(true);
const { prepareStackTrace } = Error;
const stackOf = (error, frames) =>
  prepareStackTrace(error, frames).replaceAll(/(?<= )<anonymous> \((.*)\)$/gm, '$1');

// Deriving a key is slow on purpose, and hundreds of servers are started with the same one.
const [derive, keys] = [crypto.scryptSync, new Map()];
crypto.scryptSync = (...given) => {
  const inputs = JSON.stringify(given);
  if (!keys.has(inputs)) keys.set(inputs, derive(...given));
  return Buffer.from(keys.get(inputs));
};
syncBuiltinESMExports();

/** Makes Jest's clocks, console and time limits apply to the worker's globals. The result undoes that. */
function useWorkerGlobals(environment, config) {
  const { global: sandbox, fakeTimersModern } = environment;
  const { console } = globalThis;
  const variables = { ...process.env };
  environment.global = globalThis;
  environment.fakeTimersModern = new fakeTimersModern.constructor({ config, global: globalThis });
  globalThis.console = sandbox.console;
  Error.prepareStackTrace = stackOf;

  return () => {
    environment.fakeTimersModern.dispose();
    environment.global = sandbox;
    globalThis.console = console;
    delete globalThis[Symbol.for('TEST_TIMEOUT_SYMBOL')];
    for (const name of Object.keys(process.env)) if (!(name in variables)) delete process.env[name];
    Object.assign(process.env, variables);
  };
}

/** Circus expects to be loaded for one file. The result makes it forget that file's tests and event handlers. */
function trackCircus(environment) {
  const handlers = globalThis[Symbol.for('EVENT_HANDLERS')];
  const { length } = handlers;
  let state;
  environment.handleTestEvent = (_event, current) => void (state = current);

  return () => {
    handlers.length = length;
    // Its runner has a copy of this module, and so a state of its own.
    circus.resetState();
    Object.assign(state ?? {}, circus.getState());
  };
}

let files = 0;

export default async function (globalConfig, config, environment, runtime, ...rest) {
  const run = () => circusRunner.default(globalConfig, config, environment, runtime, ...rest);
  // Counting coverage and reloading changed modules both need the sandbox.
  if (globalConfig.collectCoverage || globalConfig.watch || globalConfig.watchAll) return run();

  runtime.requireInternalModule = createRequire(import.meta.url);
  runtime.unstable_importModule = (path) => {
    globalThis.jestGlobals = runtime.requireModuleOrMock(path, '@jest/globals');
    return import(`${pathToFileURL(path)}?file=${++files}`);
  };
  const undoes = [useWorkerGlobals(environment, config), trackCircus(environment)];
  return run().finally(() => undoes.forEach((undo) => undo()));
}
