import { BASE_PATH } from '../base-path.js';
import { clearPlaygroundItems, withStorage } from '../browser-storage.js';
import { keyInLink } from './key-text.js';
import { retryWhenBusy } from './retry-when-busy.js';
import {
  endPersonSession,
  fetchPerson,
  goToProvider,
  hasSingleSignOn,
  takeProblemFromUrl,
  type Person,
} from './single-sign-on.js';

export const GRAPHQL_PATH = `${BASE_PATH}/graphql`;

// The key is kept in local storage. A cookie would go to every port of the host, and with requests that other sites
// start.
const STORAGE_NAME = 'kubetide:key';
/** For a person, this and their id are stored in place of a key, which has no spaces. It opens nothing. */
const PERSON_MARK = 'person ';
const CHECK_TIMEOUT_MS = 10_000;

export interface SignInProblem {
  kind: 'refused' | 'unreachable' | 'single-sign-on';
  message: string;
}

const NOT_A_KEY: SignInProblem = { kind: 'refused', message: 'That is not a key of this server.' };
const UNREACHABLE: SignInProblem = {
  kind: 'unreachable',
  message: 'The server did not answer. Check that it is running, then try again.',
};
const ENDED: SignInProblem = { kind: 'single-sign-on', message: 'Your session has ended. Sign in again.' };
const NOT_SIGNED_OUT: SignInProblem = {
  kind: 'single-sign-on',
  message:
    'The server did not answer, so this browser may still be signed in. Reload the page, and sign out again.',
};

export type SessionState =
  | { status: 'checking' }
  | { status: 'signed-in'; identity: string; key: string | null; person?: Person }
  | { status: 'no-access'; person: Person }
  | { status: 'signed-out'; problem?: SignInProblem; keyToRetry?: string };

/** The key or the person that this browser last signed in with. */
export const rememberedIdentity = (): string | null =>
  withStorage((storage) => storage.getItem(STORAGE_NAME));

function rememberedKey(): string | null {
  const identity = rememberedIdentity();
  return identity?.startsWith(PERSON_MARK) ? null : identity;
}

/** Stores or removes the identity. Playground tabs may contain secrets, so they are cleared when it changes. */
function remember(identity: string | null): void {
  if (identity === null || identity !== rememberedIdentity()) clearPlaygroundItems();
  withStorage((storage) =>
    identity === null ? storage.removeItem(STORAGE_NAME) : storage.setItem(STORAGE_NAME, identity),
  );
}

function takeKeyFromUrl(): string | null {
  const key = keyInLink(location.hash);
  if (key !== null) history.replaceState(history.state, '', location.pathname + location.search);
  return key;
}

/** Without a key, the server uses the session's cookie. */
function fetchWithKey(key: string | null, input: RequestInfo | URL, init?: RequestInit): Promise<Response> {
  const headers = new Headers(init?.headers);
  if (key !== null) headers.set('Authorization', `Bearer ${key}`);
  return retryWhenBusy(() => fetch(input, { ...init, headers }), init?.signal);
}

/** Reads why the server rejected the key: unknown, revoked or expired. A 401 from a proxy may give no reason. */
async function problemFromResponse(response: Response): Promise<SignInProblem> {
  const reply = (await response
    .clone()
    .json()
    .catch(() => null)) as { errors?: { message?: unknown }[] } | null;
  const message = reply?.errors?.[0]?.message;
  return typeof message === 'string' ? { kind: 'refused', message } : NOT_A_KEY;
}

async function problemWithKey(key: string): Promise<SignInProblem | null> {
  // Keys are printable ASCII. Other characters can make fetch throw, which would look like a network failure.
  if (!/^[!-~]+$/.test(key)) return NOT_A_KEY;
  try {
    const response = await fetchWithKey(key, GRAPHQL_PATH, {
      method: 'POST',
      headers: { 'Content-Type': 'application/json' },
      body: JSON.stringify({ query: '{ __typename }' }),
      signal: AbortSignal.timeout(CHECK_TIMEOUT_MS),
    });
    if (response.status === 401) return await problemFromResponse(response);
    return response.ok ? null : UNREACHABLE;
  } catch {
    return UNREACHABLE;
  }
}

/** Holds the page's API key or person, and keeps it in sync with the other tabs of the same origin. */
export class Session {
  private current: SessionState = { status: 'checking' };
  private readonly listeners = new Set<() => void>();
  private latestAttempt = 0;
  /** After a sign-out, the provider is told to ask for an account, or it would sign the same person in again. */
  private hasSignedOut = false;

  constructor() {
    addEventListener('hashchange', () => {
      const key = takeKeyFromUrl();
      if (key) void this.signIn(key);
    });
    addEventListener('storage', (event) => {
      if (event.key === STORAGE_NAME || event.key === null) this.resume(rememberedKey());
    });
    // A page that Back restores from the browser's cache has missed the storage events since it was left.
    addEventListener('pageshow', ({ persisted }) => {
      if (persisted) this.resume(rememberedKey());
    });
    const message = takeProblemFromUrl();
    this.resume(
      takeKeyFromUrl() || rememberedKey(),
      message ? { kind: 'single-sign-on', message } : undefined,
    );
  }

  readonly state = (): SessionState => this.current;

  readonly subscribe = (listener: () => void): (() => void) => {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  };

  /** Remembers a key only once the server has accepted it, so that a stale link cannot replace a good one. */
  async signIn(key: string): Promise<void> {
    const attempt = ++this.latestAttempt;
    const problem = await problemWithKey(key);
    if (attempt !== this.latestAttempt) return;
    if (problem?.kind === 'refused') {
      this.refuse(key, problem);
    } else if (problem) {
      this.enter({ status: 'signed-out', problem, keyToRetry: key });
    } else {
      remember(key);
      this.enter({ status: 'signed-in', identity: key, key });
    }
  }

  /** A remembered key would be used in place of the new session, so it is forgotten. */
  readonly signInAtProvider = (): void => {
    if (rememberedKey()) remember(null);
    goToProvider({ otherAccount: this.hasSignedOut });
  };

  /** Also ends a session that the browser has beside a key. Other tabs hear of it only once it has ended. */
  readonly signOut = (): void => {
    this.hasSignedOut = true;
    const attempt = ++this.latestAttempt;
    const finish = (problem?: SignInProblem): void => {
      remember(null);
      if (attempt === this.latestAttempt) this.enter({ status: 'signed-out', problem });
    };
    if (!hasSingleSignOn) {
      finish();
      return;
    }
    this.enter({ status: 'checking' });
    endPersonSession().then(
      () => finish(),
      () => finish(NOT_SIGNED_OUT),
    );
  };

  /** Finds out why the server has refused the person: the session has ended, or they have lost their access. */
  recheckPerson(): void {
    if (this.current.status === 'signed-in' && this.current.person) void this.resumePerson(ENDED);
  }

  /** `fetch` with the Authorization header added. A 401, such as for a revoked key, ends the session. */
  readonly fetch: typeof fetch = async (input, init) => {
    const sentIn = this.current;
    if (sentIn.status !== 'signed-in') throw new Error('Sign in first.');
    const response = await fetchWithKey(sentIn.key, input, init);
    const refusal = response.status === 401 && (await problemFromResponse(response));
    if (refusal && this.current === sentIn) {
      if (sentIn.key === null) this.recheckPerson();
      else this.refuse(sentIn.key, refusal);
    }
    return response;
  };

  private resume(key: string | null, problem?: SignInProblem): void {
    if (key) void this.signIn(key);
    else void this.resumePerson(problem);
  }

  /** `problem` is shown if nobody is signed in. */
  private async resumePerson(problem?: SignInProblem): Promise<void> {
    const attempt = ++this.latestAttempt;
    const person = hasSingleSignOn ? await fetchPerson().catch(() => undefined) : null;
    if (attempt !== this.latestAttempt) return;
    if (!person) {
      this.enter({ status: 'signed-out', problem: person === null ? problem : (problem ?? UNREACHABLE) });
      return;
    }
    const identity = PERSON_MARK + person.subject;
    remember(identity);
    this.enter(
      person.hasAccess
        ? { status: 'signed-in', identity, key: null, person }
        : { status: 'no-access', person },
    );
  }

  private refuse(key: string, problem: SignInProblem): void {
    if (rememberedKey() === key) remember(null);
    this.enter({ status: 'signed-out', problem });
  }

  private enter(state: SessionState): void {
    this.current = state;
    for (const listener of this.listeners) listener();
  }
}
