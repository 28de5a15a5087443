import type { Command } from 'commander';
import type { Host } from '../host.js';

export function addPriceCommands(_program: Command, _host: Host): void {}
