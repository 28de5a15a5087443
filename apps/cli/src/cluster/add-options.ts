import type { Label, Source } from '../api/operations.js';

/** The options that shape a relay's manifest. */
export interface RelayOptions {
  relayUrl?: string;
  image?: string;
  logs: boolean;
}

export interface AddOptions extends RelayOptions {
  relay?: boolean;
  kubeconfig?: string;
  context?: string;
  allContexts?: boolean;
  name?: string;
  label?: Label[];
  source?: Source;
  kubeletCa?: string;
  proxyUrl?: string;
  /** A value of the GraphQL enum CadvisorMode. */
  cadvisor?: string;
  useMyCredentials?: boolean;
  dryRun?: boolean;
  yes?: boolean;
}
