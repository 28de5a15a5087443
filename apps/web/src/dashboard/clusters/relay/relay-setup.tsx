import { useState, type ReactNode } from 'react';
import { useClient } from 'urql';
import { graphql } from '../../api/graphql.js';
import { DeleteButton } from '../../forms/delete-button.js';
import type { FormResult } from '../../forms/use-form.js';
import { Button } from '../../ui/button.js';
import type { SavedCluster } from '../operations.js';
import { newRelayTokens, useSetRelayToken } from './new-tokens.js';
import { RelaySteps } from './relay-steps.js';

const ReplaceRelayToken = graphql(`
  mutation ReplaceRelayToken($id: ID!) {
    result: clusterRelayTokenReplace(id: $id) {
      relayToken
      userErrors {
        field
        message
      }
    }
  }
`);

const RevokeRelayToken = graphql(`
  mutation RevokeRelayToken($id: ID!) {
    result: clusterRelayTokenRevoke(id: $id) {
      relayToken
      userErrors {
        field
        message
      }
    }
  }
`);

/** The manifest of a cluster's relay, and the buttons that change its token. */
export function RelaySetup({ cluster }: { cluster: SavedCluster }): ReactNode {
  const { id, name, source, relay, inConfigFile } = cluster;
  const client = useClient();
  const token = newRelayTokens.useValue()[id];
  const setToken = useSetRelayToken();
  const [isOpen, setOpen] = useState(false);

  async function change(mutation: typeof ReplaceRelayToken): Promise<FormResult> {
    const { data, error } = await client.mutation(mutation, { id });
    if (data?.result.userErrors.length === 0) setToken(id, data.result.relayToken);
    return { userErrors: data?.result.userErrors, error };
  }

  function close(): void {
    setOpen(false);
    setToken(id);
  }

  const showsSteps = isOpen || token !== undefined;
  return (
    <div className="stack">
      {showsSteps && <RelaySteps source={source} token={token} />}
      <div className="row">
        <Button onClick={showsSteps ? close : () => setOpen(true)}>
          {showsSteps ? 'Done' : 'Relay manifest'}
        </Button>
        {!inConfigFile && (
          <DeleteButton verb="Replace token" name={`for ${name}`} remove={() => change(ReplaceRelayToken)}>
            <p>The relay is disconnected, and nothing is collected until it has the new token.</p>
          </DeleteButton>
        )}
        {!inConfigFile && !relay?.tokenRevoked && (
          <DeleteButton verb="Revoke token" name={`for ${name}`} remove={() => change(RevokeRelayToken)}>
            <p>
              The relay is disconnected, and none can connect until you replace the token. The history is
              kept.
            </p>
          </DeleteButton>
        )}
      </div>
    </div>
  );
}
