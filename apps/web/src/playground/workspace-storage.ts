import type { Storage as GraphiQLStorage } from '@graphiql/toolkit';
import { rememberedIdentity } from '../auth/session.js';
import { clearPlaygroundItems, playgroundItemNames, withStorage } from '../browser-storage.js';
import { redactCredentials } from './redact-credentials.js';

const EDITOR_TEXTS = ['graphiql:query', 'graphiql:variables'];
const LISTS_OF_EDITOR_TEXTS = ['graphiql:tabState', 'graphiql:queries', 'graphiql:favorites'];

function redactItem(name: string, value: string): string {
  if (EDITOR_TEXTS.includes(name)) return redactCredentials(value);
  if (!LISTS_OF_EDITOR_TEXTS.includes(name)) return value;
  return JSON.stringify(JSON.parse(value), (_name, member: unknown) =>
    typeof member === 'string' ? redactCredentials(member) : member,
  );
}

/**
 * Stores the playground's tabs and history between visits. Cluster credentials are removed first, because a token is
 * close to cluster admin.
 */
export function workspaceStorage(identity: string | null): GraphiQLStorage {
  return {
    getItem: (name) => withStorage((storage) => storage.getItem(name)),
    // Errors are not caught here: GraphiQL catches them, and trims its history if the storage quota is exceeded.
    setItem(name, value) {
      // GraphiQL saves after a delay, which may end after a sign-out.
      if (identity !== null && identity === rememberedIdentity())
        localStorage.setItem(name, redactItem(name, value));
    },
    removeItem(name) {
      withStorage((storage) => storage.removeItem(name));
    },
    clear: clearPlaygroundItems,
    get length() {
      return playgroundItemNames().length;
    },
  };
}
