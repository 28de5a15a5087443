export { addRelayCommand } from './command.js';
