// For running a relay inside another program, as the demo does.
export { Relay } from './relay.js';
export { readSettings } from './settings.js';
