import type { IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import type { SecureContext } from 'node:tls';
import { isRecord, parseJson, serverNameOptions, textOrNull, trustContexts } from '#platform/common';
import {
  ErrorWithRemedy,
  kinds,
  kubeletCa,
  kubeletTlsOptions,
  kubeletUrl,
  TlsDialer,
} from '#platform/kubernetes/light';
import type { RelaySettings } from './settings.js';
import { KeepAlive, sendUpstream, type UpstreamRequest } from './upstream.js';

/** Nodes' addresses are all forgotten this often, so that those of deleted nodes do not pile up. */
const FORGET_NODES_MS = 3_600_000;

/** Everything that depends on the cluster's CA, which can rotate. */
interface Trust {
  ca: string;
  apiServer: TlsDialer;
  agent: KeepAlive;
  kubeletContexts?: SecureContext[];
  /** By node name. A dialer keeps a TLS session to resume, because 500 open connections would take too much memory. */
  kubelets: Map<string, TlsDialer>;
}

/** Sends requests to the cluster that the relay runs in, with the pod's current token. */
export class LocalCluster {
  private trust: Trust | undefined;
  private readonly forgetting = setInterval(() => this.trust?.kubelets.clear(), FORGET_NODES_MS);

  constructor(private readonly settings: RelaySettings) {}

  toApiServer(request: UpstreamRequest): Promise<IncomingMessage> {
    const { trust, authorized } = this.prepare(request);
    return sendUpstream(trust.apiServer, authorized, trust.agent);
  }

  /** The address always comes from the API server. It is looked up again if it is not `expectedHost`. */
  async toKubelet(node: string, expectedHost: string, request: UpstreamRequest): Promise<IncomingMessage> {
    const { trust, authorized } = this.prepare(request);
    let dialer = trust.kubelets.get(node);
    if (dialer?.server.host !== expectedHost) {
      const contexts = (trust.kubeletContexts ??= this.kubeletContexts(trust.ca));
      const url = await this.findKubelet(node, request.signal);
      dialer = new TlsDialer(url, contexts, kubeletTlsOptions(node, url));
      trust.kubelets.set(node, dialer);
    }
    return sendUpstream(dialer, authorized);
  }

  /** Returns the UID of the kube-system namespace, or null if it cannot be read. */
  async uid(signal: AbortSignal): Promise<string | null> {
    const reply = await this.get(`${kinds.Namespace.path}/kube-system`, signal).catch(() => null);
    return isRecord(reply?.object?.metadata) ? textOrNull(reply.object.metadata.uid) : null;
  }

  close(): void {
    clearInterval(this.forgetting);
    this.trust?.agent.destroy();
  }

  private prepare(request: UpstreamRequest): { trust: Trust; authorized: UpstreamRequest } {
    const { token, certificateAuthority: ca } = this.settings.serviceAccount();
    if (this.trust?.ca !== ca) {
      const url = new URL(this.settings.apiServer);
      const tls = { rejectUnauthorized: true, ...serverNameOptions(url.hostname) };
      const apiServer = new TlsDialer(url, trustContexts(ca), tls);
      this.trust = { ca, apiServer, agent: new KeepAlive(apiServer), kubelets: new Map() };
    }
    const headers = { ...request.headers, authorization: `Bearer ${token}`, 'user-agent': 'kubetide-relay' };
    return { trust: this.trust, authorized: { ...request, headers } };
  }

  private kubeletContexts(certificateAuthority: string): SecureContext[] {
    const ca = kubeletCa({ certificateAuthority, kubeletCertificateAuthority: this.settings.kubeletCa });
    if (ca instanceof ErrorWithRemedy) throw ca;
    return trustContexts(ca);
  }

  private async findKubelet(node: string, signal: AbortSignal): Promise<URL> {
    const { status, object } = await this.get(`${kinds.Node.path}/${node}`, signal);
    const url = object && kubeletUrl(object);
    if (url) return new URL(url);
    throw new ErrorWithRemedy(
      'unreachable',
      `The relay found no address for the node's kubelet${object ? '' : `: the API server answered HTTP ${status}`}.`,
      "Check the node's status.addresses, and that the relay's ServiceAccount may get nodes.",
    );
  }

  private async get(path: string, signal: AbortSignal) {
    const reply = await this.toApiServer({
      method: 'GET',
      path,
      headers: { accept: 'application/json' },
      signal,
    });
    const body = parseJson(await text(reply));
    const status = reply.statusCode ?? 0;
    return { status, object: status === 200 && isRecord(body) ? body : null };
  }
}
