// The page's side of the server's /auth routes. The session itself is in a cookie that scripts cannot read.
import { BASE_PATH, pageSetting, withoutBasePath } from '../base-path.js';
import { withStorage } from '../browser-storage.js';

const TIMEOUT_MS = 10_000;
const PROBLEM_PARAMETER = 'sign-in-problem';
const FRAGMENT_STORAGE_NAME = 'kubetide:fragment';

const ASK_ADMIN = 'An admin can find the cause in the server’s log.';

const PROBLEMS = new Map([
  ['unreachable', `The server cannot reach the identity provider. Try again later. ${ASK_ADMIN}`],
  ['misconfigured', `Single sign-on is not set up correctly. ${ASK_ADMIN}`],
  ['denied', 'The sign-in was canceled, or the identity provider does not let you use kubetide.'],
  ['stale', 'That sign-in is too old, or began in another browser. Allow cookies, and try again.'],
  ['code', 'The identity provider refused the sign-in code as wrong, used or expired. Try again.'],
  ['token', `The identity provider’s answer is not valid for this server. ${ASK_ADMIN}`],
  ['internal', `The server could not finish the sign-in. ${ASK_ADMIN}`],
]);

export interface Person {
  subject: string;
  name: string;
  email: string | null;
  emailVerified: boolean;
  groups: string[];
  groupsIncomplete: boolean;
  hasAccess: boolean;
}

const signInUrl = pageSetting('sign-in-url');

export const hasSingleSignOn = signInUrl !== null;

// This runs as the page loads, before anything reads the fragment.
if (hasSingleSignOn) {
  withStorage(() => {
    const saved = sessionStorage.getItem(FRAGMENT_STORAGE_NAME);
    sessionStorage.removeItem(FRAGMENT_STORAGE_NAME);
    if (saved?.startsWith(`${location.pathname}#`) && !location.hash)
      history.replaceState(history.state, '', location.search + saved.slice(location.pathname.length));
  });
}

/** Goes to the provider, and then back to this page. The fragment stays in the tab, since it can be too long for a URL. */
export function goToProvider({ otherAccount = false } = {}): void {
  const { pathname, search, hash } = location;
  if (hash) withStorage(() => sessionStorage.setItem(FRAGMENT_STORAGE_NAME, pathname + hash));
  const query = new URLSearchParams({ next: withoutBasePath(pathname) + search });
  if (otherAccount) query.set('other-account', '');
  location.assign(`${signInUrl ?? ''}?${query.toString()}`);
}

/** Returns why the sign-in that led to this page failed, if it did. */
export function takeProblemFromUrl(): string | undefined {
  const url = new URL(location.href);
  const problem = url.searchParams.get(PROBLEM_PARAMETER);
  if (problem === null) return undefined;
  url.searchParams.delete(PROBLEM_PARAMETER);
  history.replaceState(history.state, '', url);
  return PROBLEMS.get(problem);
}

async function send(method: string, route: string): Promise<Response> {
  const response = await fetch(`${BASE_PATH}/auth/${route}`, {
    method,
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  if (!response.ok) throw new Error(`The server answered with status ${response.status}.`);
  return response;
}

export const fetchPerson = async (): Promise<Person | null> =>
  ((await (await send('GET', 'session')).json()) as { person: Person | null }).person;

export const endPersonSession = (): Promise<unknown> => send('POST', 'sign-out');
