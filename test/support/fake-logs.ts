import { sendStatus } from './fake-api-server.js';
import { T0 } from './manual-clock.js';
import { pod } from './objects.js';

const stamp = (ms, nanos = 0) =>
  new Date(ms).toISOString().replace('Z', `${String(nanos).padStart(6, '0')}Z`);

/** One container's runs and their logs, served as a kubelet serves them. */
class FakeContainer {
  /** The lines of each run, as { ms, bytes }. */
  runs = [];
  state = 'waiting';
  readonly followers = new Set();

  constructor(
    readonly name,
    private readonly logs,
    private readonly publish,
  ) {}

  get status() {
    const restartCount = Math.max(0, this.runs.length - 1);
    const hasEnded = this.runs.length > (this.state === 'waiting' ? 0 : 1);
    const lastState = hasEnded ? { terminated: { exitCode: 1 } } : {};
    return { name: this.name, image: 'app', restartCount, state: { [this.state]: {} }, lastState };
  }

  start() {
    this.runs.push([]);
    return this.enter('running');
  }

  exit() {
    for (const response of this.followers) response.end();
    this.followers.clear();
    return this.enter('terminated');
  }

  /** `waiting` after an exit is CrashLoopBackOff. */
  enter(state) {
    this.state = state;
    this.publish();
    return this;
  }

  /** Each line is a millisecond later than any before it. */
  write(...texts) {
    for (const text of texts) this.writeAt(++this.logs.now, 0, text);
    return this;
  }

  writeAt(ms, nanos, text) {
    const bytes = Buffer.from(`${stamp(ms, nanos)} ${text}\n`);
    this.runs.at(-1).push({ ms, bytes });
    for (const response of this.followers) response.write(bytes);
    return this;
  }

  /** Breaks the connections of those who follow it. */
  drop() {
    for (const response of this.followers) response.destroy();
    this.followers.clear();
    return this;
  }

  serve(response, { previous, follow, tailLines, sinceTime, sinceSeconds }) {
    const backingOff = this.state === 'waiting';
    const run = this.runs.at(previous === 'true' && !backingOff ? -2 : -1);
    if (!run) {
      const missing = `previous terminated container "${this.name}" in pod "p" not found`;
      const waiting = `container "${this.name}" in pod "p" is waiting to start: ContainerCreating`;
      return sendStatus(response, 400, previous === 'true' ? missing : waiting);
    }
    const from = sinceTime ? Date.parse(sinceTime) : sinceSeconds ? this.logs.now - sinceSeconds * 1000 : 0;
    const lines = run
      .slice(tailLines ? Math.max(0, run.length - tailLines) : 0)
      .filter(({ ms }) => ms >= from);
    response.writeHead(200, { 'content-type': 'text/plain' }).flushHeaders();
    response.write(Buffer.concat(lines.map(({ bytes }) => bytes)));
    if (follow !== 'true' || previous === 'true' || this.state !== 'running') return response.end();
    this.followers.add(response);
    response.on('close', () => this.followers.delete(response));
  }
}

/** Gives a fake API server pods in the namespace shop that have logs. */
export class FakeLogs {
  /** The kubelets' clock, in milliseconds. */
  now = T0;
  /** Log requests whose connection is still open. */
  open = 0;
  private readonly pods = new Map();

  constructor(private readonly api) {
    api.intercept(/\/pods\/[^/]+\/log$/, (request, response) => {
      const { pathname, searchParams } = new URL(request.url, api.url);
      const query = Object.fromEntries(searchParams);
      const name = pathname.split('/').at(-2);
      this.open++;
      response.on('close', () => this.open--);
      const container = this.pods.get(name)?.[query.container];
      if (container) container.serve(response, query);
      else sendStatus(response, 404, `pods "${name}" not found`);
    });
  }

  get requests() {
    return this.api.requests.filter(({ path }) => path.endsWith('/log'));
  }

  /** Returns the pod's containers by name. `options` are those of `pod`, and are read at each change. */
  addPod(name, options = {}) {
    const { containers: names = ['main'], started = true } = options;
    const publish = () => {
      const object = pod(name, {
        ...options,
        spec: { containers: names.map((name) => ({ name, image: 'app' })) },
      });
      object.status.containerStatuses = Object.values(containers).map(({ status }) => status);
      if (this.pods.get(name) === containers) this.api.apply(object);
    };
    const containers = Object.fromEntries(
      names.map((name) => [name, new FakeContainer(name, this, publish)]),
    );
    this.pods.set(name, containers);
    publish();
    if (started) for (const container of Object.values(containers)) container.start();
    return containers;
  }

  removePod(name) {
    this.pods.delete(name);
    this.api.remove('Pod', 'shop', name);
  }
}
