import { createTransport } from '@graphiql/toolkit';
import { GraphiQL, HISTORY_PLUGIN, QUERY_BUILDER_PLUGIN } from 'graphiql';
import 'graphiql/style.css';
import { useEffect, useMemo, useState, type ReactNode } from 'react';
import { GRAPHQL_PATH, rememberedIdentity, type Session } from '../auth/session.js';
import { subscriptionClient } from '../auth/subscription-client.js';
import { BASE_PATH } from '../base-path.js';
import iconUrl from '../icon.svg';
import { operationInFragment } from '../playground-link.js';
import { exampleTabs } from './example-tabs.js';
import './playground.css';
import { workspaceStorage } from './workspace-storage.js';

// The collections plugin is omitted: it would save variables, including credentials, without going through
// workspaceStorage.
const plugins = [HISTORY_PLUGIN, QUERY_BUILDER_PLUGIN];

const linked = operationInFragment(location.hash);

function Editor({ session }: { session: Session }): ReactNode {
  const [storage] = useState(() => workspaceStorage(rememberedIdentity()));
  // GraphiQL never sees the key, so it can neither show nor save it.
  const transport = useMemo(
    () =>
      createTransport({
        url: GRAPHQL_PATH,
        fetch: session.fetch,
        subscriptionClient: subscriptionClient(session),
        supportedMethods: ['POST'],
        enableIncrementalDelivery: false,
      }),
    [session],
  );

  // Removes the linked operation from the URL, so that a reload keeps the edits made in its tab.
  useEffect(() => history.replaceState(history.state, '', location.pathname), []);

  return (
    <GraphiQL
      transport={transport}
      plugins={plugins}
      storage={storage}
      defaultTabs={linked ? [linked, ...exampleTabs] : exampleTabs}
      initialQuery={linked?.query}
      initialVariables={linked?.variables}
      defaultQuery=""
      defaultEditorToolsVisibility="variables"
      isHeadersEditorEnabled={false}
      showPersistHeadersSettings={false}
      brand={
        <>
          <img src={iconUrl} alt="" width={20} height={20} />
          <span className="graphiql-top-bar-wordmark">kubetide</span>
          <a className="top-bar-action" href={`${BASE_PATH}/`}>
            Dashboard
          </a>
          <button type="button" className="top-bar-action" onClick={session.signOut}>
            Sign out
          </button>
        </>
      }
    />
  );
}

let hasOpened = false;

/** The editors keep their text until the page unloads, so a second sign-in reloads the page. */
export function Playground({ session }: { session: Session }): ReactNode {
  const [isLaterSignIn] = useState(hasOpened);
  useEffect(() => {
    hasOpened = true;
    if (isLaterSignIn) location.reload();
  }, [isLaterSignIn]);
  return isLaterSignIn ? null : <Editor session={session} />;
}
