#!/usr/bin/env node
if (process.argv[2] === 'relay') {
  // The other commands' modules would take a sixth of the relay's memory.
  const [{ Command }, { addRelayCommand }] = await Promise.all([import('commander'), import('#relay')]);
  await addRelayCommand(new Command('kubetide')).parseAsync();
} else {
  await import('./run-command.js');
}
