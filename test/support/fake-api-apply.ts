import { randomBytes } from 'node:crypto';
import { json } from 'node:stream/consumers';
import { sendJson, sendStatus } from './fake-api-replies.js';

const ACCOUNT_PATH = /\/(namespaces|clusterroles|clusterrolebindings)\/kubetide(\/|$)/;

/** Server-side apply of kubetide's account, for an operator. The account's token is the fake API server's own. */
export class FakeAccounts {
  readonly operatorToken = `operator-${randomBytes(16).toString('hex')}`;
  /** By path. */
  readonly applied = new Map();
  /** The headers of the last request. */
  headers;
  forbiddenKind = null;
  issuedToken;

  constructor(api) {
    this.issuedToken = api.token;
    api.intercept(ACCOUNT_PATH, (request, response) => this.serve(request, response));
  }

  get objects() {
    return [...this.applied.values()];
  }

  get granted() {
    return this.objects.flatMap(({ rules = [] }) => rules.flatMap(({ resources }) => resources));
  }

  private async serve(request, response) {
    const { pathname, searchParams } = new URL(request.url, 'https://api');
    this.headers = request.headers;
    if (!request.socket.authorized && request.headers.authorization !== `Bearer ${this.operatorToken}`)
      return sendStatus(response, 401, 'Unauthorized');
    if (request.method === 'GET') return this.get(response, this.applied.get(pathname));

    if (
      request.headers['content-type'] !== 'application/apply-patch+yaml' ||
      !searchParams.has('fieldManager')
    )
      return sendStatus(response, 422, 'not a server-side apply');
    const object = await json(request);
    if (object.kind === this.forbiddenKind) return sendStatus(response, 403, `${object.kind} is forbidden`);
    if (!searchParams.has('dryRun')) this.applied.set(pathname, { ...this.applied.get(pathname), ...object });
    sendJson(response, object);
  }

  /** Like the real controller, it fills in a token only some time after the Secret appears. */
  private get(response, object) {
    if (!object) return sendStatus(response, 404, 'not found');
    sendJson(response, object);
    object.data = { token: Buffer.from(this.issuedToken).toString('base64') };
  }
}
