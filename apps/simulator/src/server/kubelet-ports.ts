import { once } from 'node:events';
import type { Server as HttpsServer } from 'node:https';
import { createServer, type AddressInfo, type Server } from 'node:net';
import type { Node } from '../model/node.js';
import type { SimulatedCluster } from '../simulated-cluster.js';

/** Gives each node a port on loopback, so that its kubelet can be read directly. */
export class KubeletPorts {
  private readonly owners = new Map<number, { cluster: SimulatedCluster; node: Node }>();
  private readonly listeners: Server[] = [];

  /** Their connections are handed to `server`. */
  async open(clusters: readonly SimulatedCluster[], host: string, server: HttpsServer): Promise<void> {
    for (const cluster of clusters) {
      for (const node of cluster.topology.nodes) {
        const listener = createServer((socket) => server.emit('connection', socket));
        this.listeners.push(listener);
        await once(listener.listen(0, host), 'listening');
        node.kubeletEndpoint = { host, port: (listener.address() as AddressInfo).port };
        this.owners.set(node.kubeletEndpoint.port, { cluster, node });
      }
    }
  }

  /** Returns the API server's path to the kubelet that has this port, or '' if none has. */
  pathPrefix(port: number | undefined, time: number): string {
    const owner = this.owners.get(port ?? 0);
    return owner
      ? `/clusters/${owner.cluster.name}/api/v1/nodes/${owner.node.instanceAt(time).name}/proxy`
      : '';
  }

  close(): void {
    for (const listener of this.listeners) listener.close();
  }
}
