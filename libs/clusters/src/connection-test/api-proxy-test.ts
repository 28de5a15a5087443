import { z } from 'zod';
import { KubeError, MAX_SUMMARY_BYTES, plainText, summaryPath } from '#kubernetes';
import type { Check } from './connection-report.js';
import { failed, outcomeOf, passed, type Probe } from './probe.js';
import { APPLY_MANIFEST, findingOf } from './remedies.js';
import { METRICS_CHECK, type SourceTest } from './source-test.js';

const MAX_NODE_NAME_LENGTH = 253;
const METRICS_API_INSTEAD = 'needs the source METRICS_API, which this version cannot collect yet.';
const GRANT_PROXY = `${APPLY_MANIFEST} A cluster that forbids nodes/proxy, such as GKE Autopilot, ${METRICS_API_INSTEAD}`;

const summarySchema = z.object({ node: z.object({}), pods: z.array(z.unknown()).nullish() });

function remedyFor({ kind, fromApiServer, message, status }: KubeError): string {
  if (kind === 'forbidden' && /GKE Warden|autopilot/i.test(message)) {
    return `GKE Autopilot forbids nodes/proxy to every account, and so ${METRICS_API_INSTEAD}`;
  }
  if (kind === 'forbidden' && fromApiServer) return GRANT_PROXY;
  if (kind === 'forbidden' || kind === 'unauthorized') {
    return (
      "The kubelet refused the API server, so kubetide's credentials are not at fault. Check the API " +
      "server's --kubelet-client-certificate, and that its user has the role system:kubelet-api-admin."
    );
  }
  if (kind === 'not-found' || kind === 'malformed' || status === 501) {
    return `Virtual nodes may serve no stats/summary. A cluster with no other nodes ${METRICS_API_INSTEAD}`;
  }
  return 'Check that the nodes are Ready, and that the API server can reach their kubelets on port 10250.';
}

async function countPods({ client, timeoutMs }: Probe, node: string): Promise<number> {
  const reply = await client.get(summaryPath(node), { timeoutMs, maxBytes: MAX_SUMMARY_BYTES });
  const { data } = summarySchema.safeParse(reply);
  if (!data) throw new KubeError('malformed', "The reply is not a kubelet's summary.");
  return data.pods?.length ?? 0;
}

async function readNode(probe: Probe, node: string): Promise<Check> {
  const pods = await outcomeOf(countPods(probe, node));
  const subject = `The summary of the node ${plainText(node, MAX_NODE_NAME_LENGTH)}`;
  if (!(pods instanceof KubeError)) return passed(METRICS_CHECK, `${subject} was read; pods in it: ${pods}.`);
  const message = `${subject} cannot be read. ${findingOf(pods).message}`;
  return failed(METRICS_CHECK, { message, remedy: remedyFor(pods) });
}

/** Settles with the first success, without waiting for a node that hangs; failing that, with the first failure. */
function firstPassed(reads: Promise<Check>[]): Promise<Check> {
  return new Promise((resolve, reject) => {
    const watched = reads.map(async (read) => {
      const check = await read;
      if (check.ok) resolve(check);
      return check;
    });
    Promise.all(watched).then(([first]) => first && resolve(first), reject);
  });
}

export const apiProxyTest: SourceTest = {
  permissions: [
    {
      group: '',
      resource: 'nodes',
      subresource: 'proxy',
      verbs: ['get'],
      required: true,
      loss: 'no metrics can be read',
      remedy: GRANT_PROXY,
    },
  ],
  readMetrics: (probe, nodes) => firstPassed(nodes.map((node) => readNode(probe, node))),
};
