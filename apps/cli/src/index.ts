export { addClientCommands, createProgram, runProgram } from './program.js';
export { addConfigCheckCommand } from './config/commands.js';
