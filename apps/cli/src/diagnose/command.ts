import type { Command } from 'commander';
import type { ServerOptions } from '../api/find-server.js';
import { parseLimit } from '../arguments.js';
import { clientCommand, openSession, withOutputOptions } from '../client-command.js';
import type { Host } from '../host.js';
import { withRangeOptions } from '../range-options.js';
import { withClusterOptions } from '../scope-options.js';
import { diagnose, type DiagnoseOptions } from './diagnose.js';
import { parseTarget } from './target.js';

export function addDiagnoseCommand(program: Command, host: Host): void {
  const command = clientCommand(
    program,
    'diagnose',
    'rank what was unusual for one object, by default in the last hour',
  )
    .argument(
      '<object>',
      'such as deployment/web, pod/web-0, node/worker-7, namespace/shop, pvc/data or cluster',
    )
    .argument('[name]', 'the name, if the first argument is only a type');
  withClusterOptions(command)
    .option('-n, --namespace <name>', "the object's namespace (default: the only one that has it)")
    .option('-c, --container <name>', 'diagnose this container of the pod')
    .option('--limit <findings>', 'print at most this many findings (default: 10)', parseLimit);
  withOutputOptions(withRangeOptions(command)).action(
    (object: string, name: string | undefined, options: DiagnoseOptions & ServerOptions) => {
      const targets = parseTarget(object, name);
      return diagnose(openSession(options, host), targets, options);
    },
  );
}
