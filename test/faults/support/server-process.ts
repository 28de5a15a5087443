import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { BIN, environment } from '../../support/built-server.js';
import { eventually } from '../../support/fleet.js';

const NODE_FLAGS = ['--expose-gc', '--import', new URL('remote-clock.js', import.meta.url).href];

/** One run of the built server, on the test's clock, with its output in a file. */
export class ServerProcess {
  /** Resolves to the exit code, or null after a signal. */
  readonly exited;
  private readonly child;
  private readonly replies = new Map();

  constructor(
    settings,
    time,
    private readonly logPath,
  ) {
    const log = openSync(logPath, 'w');
    this.child = spawn(process.execPath, [...NODE_FLAGS, BIN, 'serve'], {
      env: environment({ ...settings, FAULTS_TIME: time }),
      stdio: ['ignore', log, log, 'ipc'],
    });
    closeSync(log);
    this.exited = once(this.child, 'exit').then(([code]) => code);
    this.child.on('message', ({ id, result }) => this.replies.get(id)(result));
  }

  get pid() {
    return this.child.pid;
  }

  get isRunning() {
    return this.child.exitCode === null && this.child.signalCode === null;
  }

  get output() {
    return readFileSync(this.logPath, 'utf8');
  }

  /** The first line of its log with this text, once there is one. */
  async logs(text) {
    const line = () => this.output.split('\n').find((line) => line.includes(text) && line.endsWith('}'));
    await eventually(() => !this.isRunning || line(), { timeoutMs: 90_000 });
    if (!line()) throw this.ended();
    return JSON.parse(line());
  }

  /** Runs one of the commands in remote-clock.js. */
  tell(command, value = undefined) {
    const id = this.replies.size;
    return new Promise((resolve, reject) => {
      this.replies.set(id, resolve);
      this.exited.then(() => reject(this.ended()));
      this.child.send({ id, command, value }, () => undefined);
    });
  }

  stop(signal = 'SIGTERM') {
    this.child.kill(signal);
    return this.exited;
  }

  private ended() {
    return (this.error ??= new Error(`The server has ended:\n${this.output.slice(-3000)}`));
  }
}
