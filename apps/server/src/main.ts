#!/usr/bin/env node
import { addClientCommands, createProgram, runProgram } from '#cli';
import { settingSources, StartupError, type SettingName } from '#config/light';

const program = createProgram(process);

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

addClientCommands(program, process);

try {
  process.exitCode = await runProgram(program, process.argv.slice(2), process);
} catch (error) {
  console.error(error instanceof StartupError ? `kubetide: ${error.message}` : error);
  process.exit(1);
}
