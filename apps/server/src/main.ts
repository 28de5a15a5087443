#!/usr/bin/env node
import { Command } from 'commander';
import { settingSources, StartupError, version, type SettingName } from '#config';

const program = new Command('kubetide')
  .description('Resource monitoring for many Kubernetes clusters, with nothing installed in any of them.')
  .version(version)
  .showHelpAfterError('See kubetide --help.');

const serveCommand = program
  .command('serve')
  .description('collect from the registered clusters and serve the API');
const flagNames = new Map<SettingName, string>();
const keyHelp: string[] = [];
for (const [name, { variable, flag, help }] of Object.entries(settingSources)) {
  if (flag) {
    const option = serveCommand.createOption(flag, `${help} [${variable}]`);
    serveCommand.addOption(option);
    flagNames.set(name as SettingName, option.attributeName());
  } else {
    keyHelp.push(`  ${variable.padEnd(21)} ${help}`);
  }
}
serveCommand.addHelpText('after', `\nKeys, from the environment only:\n${keyHelp.join('\n')}`);
serveCommand.action(async (options: Record<string, string | undefined>) => {
  // Loaded here, so that --help and the client commands start without the server's modules.
  const { serve } = await import('./serve.js');
  await serve(Object.fromEntries([...flagNames].map(([name, attribute]) => [name, options[attribute]])));
});

try {
  await program.parseAsync();
} catch (error) {
  console.error(error instanceof StartupError ? `kubetide: ${error.message}` : error);
  process.exit(1);
}
