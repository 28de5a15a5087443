import type { Container } from '../model/container.js';
import { hex } from '../model/names.js';
import type { Pod } from '../model/pod.js';
import { draw, hash } from '../model/random.js';
import { MINUTE, SECOND } from '../model/units.js';
import { isSet, StatusError, wholeNumber } from './replies.js';

const MS_BETWEEN_LINES = { busy: 2 * SECOND, quiet: 20 * SECOND, idle: 10 * MINUTE };
/** Older lines have been rotated away. */
const KEPT_LINES = 2000;
const PATHS = ['/healthz', '/api/items', '/api/items/search', '/api/orders', '/api/session'];

function chooseContainer({ name: podName, workload: { containers } }: Pod, name: string | null): Container {
  const container = name ? containers.find((candidate) => candidate.name === name) : containers[0];
  if (!container) throw new StatusError(400, `container ${name ?? ''} is not valid for pod ${podName}`);
  if (!name && containers.length > 1)
    throw new StatusError(400, `a container name must be specified for pod ${podName}`);
  return container;
}

/** The log of one run of a container, starting where the request's parameters say. */
export class PodLog {
  readonly endsAt: number;
  private readonly startedAt: number;
  private readonly seed: number;
  private readonly spacing: number;
  private readonly timestamps: boolean;
  /** Whether the log ends with a fatal line. A crash writes one, but an OOM kill does not. */
  private readonly crashes: boolean;
  private nextLine: number;

  constructor(pod: Pod, query: URLSearchParams, now: number) {
    const container = chooseContainer(pod, query.get('container'));
    let run = pod.runAt(container, now);
    // While a container waits to be restarted, its previous log is that of the run that just died.
    if (isSet(query, 'previous') && !pod.pendingDeath(container, now)) {
      if (run.restarts === 0) {
        throw new StatusError(
          400,
          `previous terminated container "${container.name}" in pod "${pod.name}" not found`,
        );
      }
      run = pod.runAt(container, run.startedAt - 1);
    }
    this.startedAt = run.startedAt;
    const death = run.endsAt < Infinity ? pod.deathBefore(run.restarts + 1) : undefined;
    this.endsAt = Math.min(
      death?.start ?? Infinity,
      pod.finishesAt,
      pod.evictedAt,
      pod.replica.replacedAt(now),
    );
    this.crashes = death?.kind === 'Error' && this.endsAt === death.start;
    this.seed = hash(hash(pod.seed, container.position), run.restarts);
    this.spacing = MS_BETWEEN_LINES[container.activity];
    this.timestamps = isSet(query, 'timestamps');

    const sinceTime = Date.parse(query.get('sinceTime') ?? '') || 0;
    const since = Math.max(sinceTime, now - (wholeNumber(query, 'sinceSeconds') ?? Infinity) * SECOND);
    const tail = Math.min(wholeNumber(query, 'tailLines') ?? KEPT_LINES, KEPT_LINES);
    this.nextLine = Math.max(0, this.linesBy(now) - tail, Math.ceil((since - this.startedAt) / this.spacing));
  }

  /** The lines written up to `time` that have not been read yet. */
  advance(time: number): string {
    const end = this.linesBy(time);
    let text = '';
    for (let line = Math.max(this.nextLine, end - KEPT_LINES); line < end; line++) {
      const stamp = new Date(this.startedAt + line * this.spacing).toISOString().replace('Z', '000000Z ');
      text += `${this.timestamps ? stamp : ''}${this.message(line)}\n`;
    }
    this.nextLine = Math.max(this.nextLine, end);
    return text;
  }

  private linesBy(time: number): number {
    return Math.floor((Math.min(time, this.endsAt - 1) - this.startedAt) / this.spacing) + 1;
  }

  private message(line: number): string {
    if (line === 0) return 'level=info msg="started"';
    if (this.crashes && line === this.linesBy(this.endsAt) - 1)
      return 'level=fatal msg="lost the connection to the queue"';
    const seed = hash(this.seed, line);
    const request = `path=${PATHS[(seed >>> 0) % PATHS.length] ?? ''} trace=${hex(seed)}`;
    if (draw(seed, 0) < 0.03) return `level=warn msg="upstream timed out" ${request} status=504`;
    return `level=info msg="served" ${request} status=200 ms=${Math.ceil(200 * draw(seed, 1) ** 4)}`;
  }
}
