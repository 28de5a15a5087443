import pTimeout from 'p-timeout';
import { z } from 'zod';
import { plainText } from '#platform/common';
import {
  ErrorWithRemedy,
  KubeError,
  type ReadCadvisor,
  type ReadNode,
  type SourceDescriptor,
  type SourceNode,
} from '#platform/kubernetes';
import type { Check } from './connection-report.js';
import { WITHOUT_CADVISOR } from './permissions.js';
import { failed, optional, outcomeOf, passed, type TestContext } from './test-context.js';
import { findingOf } from './remedies.js';

const NAME = 'Metrics';
const CADVISOR = 'cAdvisor metrics';
const CHECK_CADVISOR =
  'Windows and virtual nodes have none. On other nodes, check that the kubelet serves /metrics/cadvisor, or set cadvisor to OFF.';
const MAX_NODE_NAME_LENGTH = 253;
/** How long the first node has to answer before the others are read too. */
const FIRST_NODE_WAIT_MS = 500;

const summarySchema = z.object({ node: z.object({}), pods: z.array(z.unknown()).nullish() });

async function countPods(read: ReadNode, node: SourceNode): Promise<number> {
  const reply = await read(node);
  if (reply.format === 'usage') return reply.usage.pods.length;
  const { data } = summarySchema.safeParse(reply.parse());
  if (!data) throw new KubeError('malformed', "The reply is not a kubelet's summary.");
  return data.pods?.length ?? 0;
}

async function checkNode(read: ReadNode, descriptor: SourceDescriptor, node: SourceNode): Promise<Check> {
  const pods = await outcomeOf(countPods(read, node));
  const name = plainText(node.name, MAX_NODE_NAME_LENGTH);
  if (!(pods instanceof KubeError)) return passed(NAME, descriptor.describeRead(name, pods));
  const message = `The node ${name} returned no metrics. ${findingOf(pods).message}`;
  const remedy = pods instanceof ErrorWithRemedy ? pods.remedy : descriptor.remedyFor?.(pods);
  return failed(NAME, { message, remedy: remedy ?? findingOf(pods).remedy });
}

async function checkCadvisorOf(read: ReadCadvisor, node: SourceNode, timeoutMs: number): Promise<Check> {
  const reading = await outcomeOf(read(node, { timeoutMs }).then((parse) => parse()));
  const name = plainText(node.name, MAX_NODE_NAME_LENGTH);
  if (!(reading instanceof KubeError))
    return passed(CADVISOR, `Read the cAdvisor metrics of the node ${name}.`);
  return failed(CADVISOR, {
    message: `The node ${name} returned no cAdvisor metrics, so ${WITHOUT_CADVISOR}. ${reading.message}`,
    remedy: reading instanceof ErrorWithRemedy ? reading.remedy : CHECK_CADVISOR,
  });
}

/**
 * Checks the first node, and the others too if it fails or is slow. Resolves with the first check to pass, without
 * waiting for a node that hangs. If none passes, resolves with the first node's.
 */
async function firstPassed(
  nodes: SourceNode[],
  checkOf: (node: SourceNode) => Promise<Check>,
): Promise<Check> {
  const reads = nodes.slice(0, 1).map(checkOf);
  const early = await pTimeout(Promise.race(reads), { milliseconds: FIRST_NODE_WAIT_MS, message: false });
  if (early?.ok) return early;
  reads.push(...nodes.slice(1).map(checkOf));
  return new Promise((resolve, reject) => {
    const watched = reads.map(async (read) => {
      const check = await read;
      if (check.ok) resolve(check);
      return check;
    });
    Promise.all(watched).then(([first]) => first && resolve(first), reject);
  });
}

/** Reads metrics from a few nodes in the same way as collection does. One successful read is enough. */
export async function checkMetrics(
  { source, timeoutMs }: TestContext,
  descriptor: SourceDescriptor,
  nodes: SourceNode[] | KubeError,
): Promise<Check> {
  if (nodes instanceof KubeError) {
    const { message, remedy } = findingOf(nodes);
    return failed(NAME, { message: `The nodes cannot be listed. ${message}`, remedy });
  }
  if (nodes.length === 0) {
    return failed(NAME, {
      message: 'The cluster has no nodes, so there is nothing to measure.',
      remedy: 'Test again once a node has joined. The cluster can be saved in the meantime.',
    });
  }
  // Listing a large cluster's pods would take too long. `checkPermissions` checks that it is allowed.
  const read = source.startRound({ nodes, pods: () => [], timeoutMs });
  return firstPassed(nodes, (node) => checkNode(read, descriptor, node));
}

/** Returns one optional check, or none if cAdvisor metrics would not be read. */
export async function checkCadvisor(
  { source, readsCadvisor, timeoutMs }: TestContext,
  nodes: SourceNode[],
): Promise<Check[]> {
  const read = source.readCadvisor;
  if (!read || !readsCadvisor) return [];
  return [optional(await firstPassed(nodes, (node) => checkCadvisorOf(read, node, timeoutMs)))];
}
