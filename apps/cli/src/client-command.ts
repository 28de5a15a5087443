import { Option, type Command, type CommandOptions } from 'commander';
import { ApiClient } from './api/api-client.js';
import { findServer, type ServerOptions } from './api/find-server.js';
import type { Host } from './host.js';
import { Terminal } from './output/terminal.js';

/** What a command needs to run: the API client, the terminal and the process. */
export interface Session {
  api: ApiClient;
  terminal: Terminal;
  host: Host;
}

/** Adds a subcommand that has the flags for reaching a kubetide server. */
export function clientCommand(
  parent: Command,
  name: string,
  description: string,
  options?: CommandOptions,
): Command {
  return parent
    .command(name, options)
    .description(description)
    .optionsGroup('Server:')
    .option('--url <url>', 'URL of a remote server; put its API key in KUBETIDE_API_KEY [KUBETIDE_URL]')
    .option('--allow-http', 'allow an http:// URL for a remote server, which sends secrets without TLS')
    .option('--data-dir <path>', "the local server's data folder [KUBETIDE_DATA_DIR]")
    .optionsGroup('Options:');
}

export function withOutputOptions(command: Command): Command {
  return command
    .addOption(
      new Option('-o, --output <format>', 'output format').choices(['table', 'json', 'csv']).default('table'),
    )
    .option('--no-headers', 'omit the header row of a table or CSV');
}

export function openSession(options: ServerOptions, host: Host): Session {
  return { api: new ApiClient(findServer(options, host.env)), terminal: new Terminal(host), host };
}
