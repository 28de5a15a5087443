import type { Label, Source } from '../api/operations.js';

export interface AddOptions {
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
  logs: boolean;
  useMyCredentials?: boolean;
  dryRun?: boolean;
  yes?: boolean;
}
