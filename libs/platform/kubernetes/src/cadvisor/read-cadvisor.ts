import { MIB } from '../client/body.js';
import type { KubeClient, RequestOptions } from '../client/kube-client.js';
import { CADVISOR_FAMILIES, CadvisorParser } from './cadvisor-parser.js';
import type { CadvisorReading } from './reading.js';

export const CADVISOR_PATH = '/metrics/cadvisor';

/** A pod takes 50 to 100 kB. The reply is parsed as it arrives, so this limits only the time that it takes. */
const MAX_BYTES = 128 * MIB;

export type CadvisorOptions = Pick<RequestOptions, 'timeoutMs' | 'signal' | 'onThrottled'>;

export function readCadvisor(
  client: KubeClient,
  path: string,
  options: CadvisorOptions,
): Promise<CadvisorReading> {
  // Kubelets up to 1.35 ignore the filter. Prometheus' Go client, which serves the endpoint, has supported it since.
  const query = { 'name[]': CADVISOR_FAMILIES };
  return client.getParsed(
    path,
    { ...options, query, accept: 'text/plain;version=0.0.4', maxBytes: MAX_BYTES },
    () => new CadvisorParser(),
  );
}
