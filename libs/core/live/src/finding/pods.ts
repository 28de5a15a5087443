import { isConditionTrue, type V1Pod } from '#platform/kubernetes';
import { narrowSearch, type Matches, type ObjectSearch } from '../reading/scan.js';
import { fieldsEqual, type FieldTerm } from '../reading/selection.js';
import type { Claim } from '../schema/claim.js';
import type { PodsArgs } from '../schema/inputs.js';
import { pvcNamesOf, Pod, PodPhase, type PodPage } from '../schema/pod.js';
import { podSelectorOf, type Service } from '../schema/service.js';
import { applyFilter, trimmed } from './filter.js';
import { podsAt, shortenScan } from './indexed-pods.js';
import { pageOf, type SearchSource } from './paging.js';

/** A field selector has no OR, so several phases are selected by excluding all the others. */
function phaseTerms(phases: PodsArgs['phases']): FieldTerm[] {
  if (!phases) return [];
  const field = 'status.phase';
  if (phases.length === 1) return phases.map((value) => ({ field, value }));
  return Object.values(PodPhase)
    .filter((phase) => !phases.includes(phase))
    .map((value) => ({ field, value, negated: true }));
}

function hasImage({ spec }: V1Pod, part: string): boolean {
  const { containers = [], initContainers = [] } = spec ?? {};
  return [...containers, ...initContainers].some(({ image }) => image?.toLowerCase().includes(part));
}

/** Returns a page of the pods in `scope`. A null scope gives an empty page. */
export function listPods(
  source: SearchSource,
  scope: ObjectSearch<'Pod'> | null,
  args: PodsArgs,
): Promise<PodPage> {
  const image = trimmed(args.image)?.toLowerCase();
  const ready = args.ready ?? undefined;
  const candidates = narrowSearch(applyFilter(scope ?? { kind: 'Pod' }, args.filter), {
    fields: [...fieldsEqual({ 'spec.nodeName': trimmed(args.node) }), ...phaseTerms(args.phases)],
    byContent: image === undefined ? undefined : (pod) => hasImage(pod, image),
  });
  const search = narrowSearch(candidates, {
    byContent: ready === undefined ? undefined : (pod) => isConditionTrue(pod, 'Ready') === ready,
  });
  const open = ready === false && !candidates.byContent ? openNotReady : openPods;
  return pageOf({ live: source.live, open: () => open(source, search) }, Pod, scope ? [search] : [], args);
}

/** The API server cannot select by readiness, so without an index every candidate is read in full. */
async function openNotReady(source: SearchSource, wanted: ObjectSearch<'Pod'>): Promise<Matches<'Pod'>> {
  const { live, shared } = source;
  const search = live.restrictToCaller(wanted);
  const index = shared ? live.watchedPods.index() : await live.watchedPods.indexInsteadOf(search);
  return index ? podsAt(live, await index.notReadyPaths(search), search) : source.open(wanted);
}

async function openPods(source: SearchSource, wanted: ObjectSearch<'Pod'>): Promise<Matches<'Pod'>> {
  const { live, shared } = source;
  const index = shared || wanted.byContent ? null : live.watchedPods.index();
  return index ? shortenScan(live, index, live.restrictToCaller(wanted)) : source.open(wanted);
}

export function podsSelectedBy({ object, namespace }: Service): ObjectSearch<'Pod'> | null {
  const labels = podSelectorOf(object);
  return labels && { kind: 'Pod', namespace, labels };
}

export function podsMounting({ namespace, name }: Claim): ObjectSearch<'Pod'> {
  return { kind: 'Pod', namespace, byContent: (pod) => pvcNamesOf(pod).includes(name) };
}
