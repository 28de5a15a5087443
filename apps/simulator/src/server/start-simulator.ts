import { once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { MINUTE } from '../model/units.js';
import type { SimulatedCluster } from '../simulated-cluster.js';
import { ApiServer } from './api-server.js';
import { createCa } from './certificates.js';
import { KubeletPorts } from './kubelet-ports.js';
import { StatusError } from './replies.js';

const HOST = '127.0.0.1';
const STREAM_TICK_MS = 250;
/** Longer than the time between rounds, so that readers keep their connections as with a real server. */
const KEEP_ALIVE_MS = 10 * MINUTE;
/** Hundreds of clusters connect at once. */
const BACKLOG = 4096;

export interface SimulatorOptions {
  clusters: readonly SimulatedCluster[];
  /** The names of clusters, or of nodes, whose summaries and metrics never answer. */
  hanging?: readonly string[];
  /** How long every request waits before it is answered. */
  latencyMs?: number;
  /** Whether each kubelet also has a port of its own. */
  kubelets?: boolean;
  now?: () => number;
  /** Maps the current time to the simulated time. Rounding down gives every reader in a slot the same values. */
  sampleTime?: (now: number) => number;
}

export interface Simulator {
  connectionOf(name: string): { server: string; token: string; certificateAuthority: string };
  metricsUrl(clusterName: string, nodeName: string): string;
  stop(): Promise<void>;
}

/** Serves each cluster's API under its own path, on one HTTPS port of loopback. */
export async function startSimulator(options: SimulatorOptions): Promise<Simulator> {
  const { clusters, hanging, latencyMs, now = Date.now, sampleTime = (time) => time } = options;
  const hangingNames = new Set(hanging);
  const apis = new Map(clusters.map((cluster) => [cluster.name, new ApiServer(cluster, hangingNames)]));
  if (apis.size < clusters.length) throw new Error('Two simulated clusters have the same name.');
  const kubelets = new KubeletPorts();
  const modelTime = () => Math.floor(sampleTime(now()));

  function apiOf(name: string): ApiServer {
    const api = apis.get(name);
    if (!api) throw new StatusError(404, `There is no simulated cluster ${name}.`);
    return api;
  }

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (latencyMs) await sleep(latencyMs);
    try {
      const prefix = kubelets.pathPrefix(request.socket.localPort, modelTime());
      const { pathname, searchParams: query } = new URL(prefix + (request.url ?? ''), `https://${HOST}`);
      const [, name = '', path = ''] = /^\/clusters\/([^/]+)(.*)$/.exec(pathname) ?? [];
      await apiOf(name).answer({ request, response, path, query, time: modelTime() });
    } catch (error) {
      if (response.headersSent) response.destroy();
      else (error instanceof StatusError ? error : new StatusError(500, String(error))).send(response);
    }
  }

  const ca = await createCa();
  const identity = await ca.issueForServer({ names: [HOST, 'localhost'] });
  const server = createServer(
    { ...identity, keepAliveTimeout: KEEP_ALIVE_MS },
    (request, response) => void answer(request, response),
  );
  await once(server.listen({ host: HOST, port: 0, backlog: BACKLOG }), 'listening');
  const { port } = server.address() as AddressInfo;
  if (options.kubelets) await kubelets.open(clusters, HOST, server);
  const urlOf = (name: string) => `https://${HOST}:${port}/clusters/${name}`;

  const ticker = setInterval(() => {
    const time = modelTime();
    for (const { streams } of apis.values()) streams.advance(time);
  }, STREAM_TICK_MS);

  return {
    connectionOf: (name) => ({
      server: urlOf(name),
      token: apiOf(name).token,
      certificateAuthority: ca.certificate,
    }),
    metricsUrl: (clusterName, nodeName) => `${urlOf(clusterName)}/api/v1/nodes/${nodeName}/proxy/metrics`,
    async stop() {
      clearInterval(ticker);
      kubelets.close();
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
}
