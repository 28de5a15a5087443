import { clearPlaygroundItems, withStorage } from '../browser-storage.js';
import { keyInLink } from './key-text.js';
import { retryWhenBusy } from './retry-when-busy.js';

export const GRAPHQL_PATH = '/graphql';

// Not a cookie: those go to every port of a host, and along with requests that other sites start.
const STORAGE_NAME = 'kubetide:key';
const CHECK_TIMEOUT_MS = 10_000;

export interface SignInProblem {
  kind: 'refused' | 'unreachable';
  message: string;
}

const NOT_A_KEY: SignInProblem = { kind: 'refused', message: 'That is not a key of this server.' };
const UNREACHABLE: SignInProblem = {
  kind: 'unreachable',
  message: 'The server did not answer. Check that it is running, then try again.',
};

export type SessionState =
  | { status: 'checking' }
  | { status: 'signed-in'; key: string }
  | { status: 'signed-out'; problem?: SignInProblem; keyToRetry?: string };

export const rememberedKey = (): string | null => withStorage((storage) => storage.getItem(STORAGE_NAME));

/** What was typed in the playground may be secret, so it is kept only for as long as the key that typed it. */
function rememberKey(key: string | null): void {
  if (key === null || key !== rememberedKey()) clearPlaygroundItems();
  withStorage((storage) =>
    key === null ? storage.removeItem(STORAGE_NAME) : storage.setItem(STORAGE_NAME, key),
  );
}

function takeKeyFromAddress(): string | null {
  const key = keyInLink(location.hash);
  if (key !== null) history.replaceState(history.state, '', location.pathname + location.search);
  return key;
}

function fetchWithKey(key: string, input: RequestInfo | URL, init?: RequestInit): Promise<Response> {
  const headers = new Headers(init?.headers);
  headers.set('Authorization', `Bearer ${key}`);
  return retryWhenBusy(() => fetch(input, { ...init, headers }), init?.signal);
}

/** The server says whether the key is unknown, revoked or expired. A proxy's refusal may say nothing. */
async function refusalIn(response: Response): Promise<SignInProblem> {
  const reply = (await response
    .clone()
    .json()
    .catch(() => null)) as { errors?: { message?: unknown }[] } | null;
  const message = reply?.errors?.[0]?.message;
  return typeof message === 'string' ? { kind: 'refused', message } : NOT_A_KEY;
}

async function problemWithKey(key: string): Promise<SignInProblem | null> {
  // No key has other characters, and fetch would throw on some as if the network had failed.
  if (!/^[!-~]+$/.test(key)) return NOT_A_KEY;
  try {
    const response = await fetchWithKey(key, GRAPHQL_PATH, {
      method: 'POST',
      headers: { 'Content-Type': 'application/json' },
      body: JSON.stringify({ query: '{ __typename }' }),
      signal: AbortSignal.timeout(CHECK_TIMEOUT_MS),
    });
    if (response.status === 401) return await refusalIn(response);
    return response.ok ? null : UNREACHABLE;
  } catch {
    return UNREACHABLE;
  }
}

/** Holds the key for one page, in step with the other tabs of its origin. */
export class Session {
  private current: SessionState = { status: 'checking' };
  private readonly listeners = new Set<() => void>();
  private latestAttempt = 0;

  constructor() {
    addEventListener('hashchange', () => {
      const key = takeKeyFromAddress();
      if (key) void this.signIn(key);
    });
    addEventListener('storage', (event) => {
      if (event.key === STORAGE_NAME || event.key === null) this.resume(rememberedKey());
    });
    // A page that Back restores from the browser's cache has missed the storage events since it was left.
    addEventListener('pageshow', ({ persisted }) => {
      if (persisted) this.resume(rememberedKey());
    });
    this.resume(takeKeyFromAddress() || rememberedKey());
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
      rememberKey(key);
      this.enter({ status: 'signed-in', key });
    }
  }

  signOut(): void {
    rememberKey(null);
    this.resume(null);
  }

  /** `fetch` with the key added. A refusal, as of a key that has been revoked, ends the session. */
  readonly fetch: typeof fetch = async (input, init) => {
    const sentIn = this.current;
    if (sentIn.status !== 'signed-in') throw new Error('Sign in first.');
    const response = await fetchWithKey(sentIn.key, input, init);
    const refusal = response.status === 401 && (await refusalIn(response));
    if (refusal && this.current === sentIn) this.refuse(sentIn.key, refusal);
    return response;
  };

  private resume(key: string | null): void {
    if (key) {
      void this.signIn(key);
      return;
    }
    this.latestAttempt++;
    this.enter({ status: 'signed-out' });
  }

  private refuse(key: string, problem: SignInProblem): void {
    if (rememberedKey() === key) rememberKey(null);
    this.enter({ status: 'signed-out', problem });
  }

  private enter(state: SessionState): void {
    this.current = state;
    for (const listener of this.listeners) listener();
  }
}
