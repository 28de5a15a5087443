import { sessionState } from '../../api/session-state.js';

/** By cluster id. The server returns a relay's token only once, so it is kept across pages until it is dismissed. */
export const newRelayTokens = sessionState<Record<string, string | undefined>>({});

/** Returns a function that keeps a cluster's new token, or forgets it if none is given. */
export function useSetRelayToken(): (clusterId: string, token?: string | null) => void {
  const update = newRelayTokens.useUpdate();
  return (clusterId, token) => update((tokens) => ({ ...tokens, [clusterId]: token ?? undefined }));
}
