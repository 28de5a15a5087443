export type { Host } from './host.js';
export { addClientCommands, createProgram, runProgram } from './program.js';
