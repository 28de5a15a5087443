import { MIB } from '../client/body.js';
import type { KubeClient, RequestOptions } from '../client/kube-client.js';
import { CADVISOR_FAMILIES, parseCadvisor } from './cadvisor-parser.js';
import type { CadvisorReading } from './reading.js';

export const CADVISOR_PATH = '/metrics/cadvisor';

/** A pod takes 50 to 100 kB. Only one reply at a time is in memory at its full size. */
const MAX_BYTES = 128 * MIB;

export type CadvisorOptions = Pick<RequestOptions, 'timeoutMs' | 'signal' | 'onThrottled'>;

export function readCadvisor(
  client: KubeClient,
  path: string,
  options: CadvisorOptions,
): Promise<() => CadvisorReading> {
  // Kubelets up to 1.35 ignore the filter. Prometheus' Go client, which serves the endpoint, has supported it since.
  const query = { 'name[]': CADVISOR_FAMILIES };
  const accept = 'text/plain;version=0.0.4';
  return client.getBytes(path, { ...options, query, accept, maxBytes: MAX_BYTES }, parseCadvisor);
}
