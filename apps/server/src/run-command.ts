import { runProgram } from '#cli';
import { StartupError } from '#platform/config/light';
import { createCommands } from './commands.js';

try {
  process.exitCode = await runProgram(createCommands(), process.argv.slice(2), process);
} catch (error) {
  console.error(error instanceof StartupError ? `kubetide: ${error.message}` : error);
  process.exit(1);
}
