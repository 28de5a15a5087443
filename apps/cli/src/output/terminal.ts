import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { canSpin } from '#platform/common';
import { EXIT, CommandError } from '../command-error.js';
import type { Host } from '../host.js';
import { printable } from './printable.js';

/** A reader such as `head` may close the pipe early, which is not an error. */
function ignoreClosedPipe(error: NodeJS.ErrnoException): void {
  if (error.code !== 'EPIPE') throw error;
}

/** Writes results to standard output, and progress, questions and warnings to standard error. */
export class Terminal {
  constructor(private readonly host: Host) {
    for (const stream of [host.stdout, host.stderr]) stream.on('error', ignoreClosedPipe);
  }

  /** `text` must already be printable. */
  print(text: string): void {
    this.host.stdout.write(text);
  }

  note(line = '', depth = 0): void {
    this.host.stderr.write(`${'  '.repeat(depth)}${printable(line)}\n`);
  }

  /** Shows `doing` while the work runs: with a spinner on a terminal, else as a line. */
  async step<Result>(doing: string, work: () => Promise<Result>): Promise<Result> {
    const { stderr } = this.host;
    if (!canSpin(stderr)) {
      this.note(`${doing}...`);
      return work();
    }
    const { oraPromise } = await import('ora');
    return oraPromise(work, { text: printable(doing), stream: stderr, discardStdin: false });
  }

  /** Returns only if the user agrees. */
  async confirm(question: string, { yes }: { yes?: boolean }): Promise<void> {
    if (yes) return;
    const { stdin, stderr } = this.host;
    if (!stdin.isTTY || !stderr.isTTY) {
      throw new CommandError(
        'There is no terminal to ask for confirmation, so nothing was changed. Pass --yes to agree.',
        EXIT.usage,
      );
    }
    // The terminal's own line editing suffices, and leaves Ctrl-C its usual meaning.
    const lines = createInterface({ input: stdin, terminal: false });
    stderr.write(`${printable(question)} [y/N] `);
    const [answer = ''] = (await Promise.race([once(lines, 'line'), once(lines, 'close')])) as string[];
    lines.close();
    if (!/^y(es)?$/i.test(answer.trim())) throw new CommandError('Declined, so nothing was changed.');
  }
}
