import { randomUUID } from 'node:crypto';
import { ALL_KINDS } from '#platform/kubernetes';
import { sendJson, sendStatus, statusObject, watchLine } from './fake-api-replies.js';

const kinds = Object.fromEntries(ALL_KINDS.map((kind) => [kind.kind, kind]));

const keyOf = (kind, namespace, name) =>
  `${kind}/${kinds[kind].namespaced ? namespace || 'default' : ''}/${name}`;
const EXPIRED = statusObject(410, 'too old resource version');

/** The fake API server's objects, with the history that lists and watches need. */
export class FakeObjects {
  /** Pages are cut to this many items, whatever the client's limit. */
  /** Whether a watch ends after its `timeoutSeconds`. */
  endsWatches = true;
  maxPageSize = Infinity;
  readonly watches = new Set();
  private readonly objects = new Map();
  private readonly unfinishedLists = new Map();
  private history = [];
  private version = 0;
  private oldestVersion = 0;

  get(kind, namespace, name) {
    return this.objects.get(keyOf(kind, namespace, name));
  }

  apply(given) {
    const kind = kinds[given.kind];
    if (!kind) throw new Error(`The fake API server does not serve the kind ${given.kind}.`);
    const { namespace, name, uid } = given.metadata;
    if (uid && uid !== this.get(given.kind, namespace, name)?.metadata.uid)
      this.remove(given.kind, namespace, name);
    const previous = this.get(given.kind, namespace, name);

    const object = {
      apiVersion: kind.group ? `${kind.group}/v1` : 'v1',
      ...JSON.parse(JSON.stringify(given)),
    };
    object.metadata = {
      uid: previous?.metadata.uid ?? randomUUID(),
      creationTimestamp: previous?.metadata.creationTimestamp ?? '2026-01-01T00:00:00Z',
      ...object.metadata,
      ...(kind.namespaced && { namespace: namespace || 'default' }),
      resourceVersion: String(++this.version),
    };
    this.objects.set(keyOf(given.kind, namespace, name), object);
    this.record({ type: previous ? 'MODIFIED' : 'ADDED', object });
    return JSON.parse(JSON.stringify(object));
  }

  remove(kind, namespace, name) {
    const object = this.get(kind, namespace, name);
    if (!object) return;
    this.objects.delete(keyOf(kind, namespace, name));
    const metadata = { ...object.metadata, resourceVersion: String(++this.version) };
    this.record({ type: 'DELETED', object: { ...object, metadata } });
  }

  /** The pages of one list all show the moment of its first. */
  list(response, { kind, query, covers, view }) {
    const snapshot = query.continue
      ? this.unfinishedLists.get(query.continue)
      : { id: randomUUID(), items: this.matching(covers), resourceVersion: String(this.version) };
    if (!snapshot) return sendStatus(response, 410, 'The provided continue parameter is too old');

    const size = Math.min(Number(query.limit) || Infinity, this.maxPageSize);
    const rest = snapshot.items.slice(size);
    const next = rest.length > 0 ? `${snapshot.id}-${rest.length}` : undefined;
    if (next) this.unfinishedLists.set(next, { ...snapshot, items: rest });
    const remainingItemCount = next && !query.labelSelector && !query.fieldSelector ? rest.length : undefined;
    sendJson(response, {
      kind: `${kind}List`,
      metadata: { resourceVersion: snapshot.resourceVersion, continue: next, remainingItemCount },
      items: snapshot.items.slice(0, size).map(view),
    });
  }

  watch(response, { kind, query, covers, view }) {
    response.writeHead(200, { 'content-type': 'application/json' }).flushHeaders();
    const since = Number(query.resourceVersion ?? 0);
    if (since > 0 && since < this.oldestVersion) return response.end(watchLine('ERROR', EXPIRED));

    const send = ({ type, object }) => covers(object) && response.write(watchLine(type, view(object)));
    const missed = since
      ? this.history.filter(({ object }) => Number(object.metadata.resourceVersion) > since)
      : this.matching(covers).map((object) => ({ type: 'ADDED', object }));
    missed.forEach(send);

    const watch = { kind, response, send, wantsBookmarks: query.allowWatchBookmarks === 'true' };
    this.watches.add(watch);
    const end = () => this.watches.delete(watch) && response.end();
    const timer = this.endsWatches && query.timeoutSeconds && setTimeout(end, query.timeoutSeconds * 1000);
    response.on('close', () => {
      clearTimeout(timer);
      this.watches.delete(watch);
    });
  }

  sendBookmarks() {
    const metadata = { resourceVersion: String(this.version) };
    for (const { kind, response, wantsBookmarks } of this.watches) {
      if (wantsBookmarks) response.write(watchLine('BOOKMARK', { kind, metadata }));
    }
  }

  closeWatches(close) {
    for (const { response } of this.watches) close(response);
    this.watches.clear();
  }

  /** Forgets the past, as etcd's compaction does. */
  expire() {
    this.oldestVersion = ++this.version;
    this.history = [];
    this.unfinishedLists.clear();
    this.closeWatches((response) => response.end(watchLine('ERROR', EXPIRED)));
  }

  private matching(covers) {
    return [...this.objects.keys()]
      .sort()
      .map((key) => this.objects.get(key))
      .filter(covers);
  }

  private record(event) {
    this.history.push(event);
    for (const { send } of this.watches) send(event);
  }
}
