import { sumBy } from 'es-toolkit';
import { batched } from '#platform/api';
import { Memo } from '#platform/common';
import { kinds, type KindName } from '#platform/kubernetes';
import type { ClusterReader } from './cluster-reader.js';
import { refuseRequest } from './limits.js';
import { keyOf, type ObjectSelection } from './selection.js';

/** Up to this many lists are requested as they are, without checking the size of a wider list. */
const MAX_UNPLANNED_LISTS = 3;

/**
 * A request for one object by name costs about as much as this many objects in a list. The API server finds such an
 * object by its key, but has to go through a whole list to apply any other selector.
 */
const OBJECTS_PER_LOOKUP = 25;

const isLookup = ({ fields = [] }: ObjectSelection): boolean =>
  fields.some(({ field, negated }) => field === 'metadata.name' && !negated);

const countLists = (lists: readonly ObjectSelection[]): number => new Set(lists.map(keyOf)).size;

/**
 * Chooses the list requests that resolve a field of many objects most cheaply: one for the cluster, one per namespace,
 * or one per object if the wider lists are too long.
 */
export class ListPlanner {
  private readonly batches = new Memo<(selection: ObjectSelection) => Promise<ObjectSelection>>();
  /** The wide lists that this operation has chosen, which later searches can reuse at no cost. */
  private readonly chosen = new Set<string>();

  constructor(private readonly reader: ClusterReader) {}

  /** Returns a list that includes every object in `selection`. */
  listFor<Kind extends KindName>(selection: ObjectSelection<Kind>): Promise<ObjectSelection<Kind>> {
    const { kind } = selection;
    const plan = this.batches.get(kind, () => batched((selections) => this.plan(kind, selections)));
    return plan(selection) as Promise<ObjectSelection<Kind>>;
  }

  private async plan(kind: KindName, selections: readonly ObjectSelection[]): Promise<ObjectSelection[]> {
    const byNamespace = new Map<string | undefined, ObjectSelection[]>();
    for (const selection of selections) {
      const group = byNamespace.get(selection.namespace) ?? [];
      byNamespace.set(selection.namespace, group);
      group.push(selection);
    }
    const fewestOtherwise = sumBy([...byNamespace], ([namespace, group]) =>
      namespace === undefined ? countLists(group) : 1,
    );
    if (await this.isCheaper({ kind }, fewestOtherwise, selections)) return selections.map(() => ({ kind }));
    await this.checkSearchCost(kind, byNamespace.get(undefined) ?? []);

    const whole = new Set<string | undefined>();
    await Promise.all(
      [...byNamespace].map(async ([namespace, group]) => {
        if (namespace === undefined) return;
        // If one namespace's list fails, only the fields that need it should fail.
        const cheaper = await this.isCheaper({ kind, namespace }, countLists(group), group).catch(() => true);
        if (cheaper) whole.add(namespace);
      }),
    );
    return selections.map((selection) =>
      whole.has(selection.namespace) ? { kind, namespace: selection.namespace } : selection,
    );
  }

  /** Refuses the request if these lists, each of which searches the whole cluster, could not be read in time. */
  private async checkSearchCost(kind: KindName, selections: readonly ObjectSelection[]): Promise<void> {
    const requests = countLists(selections.filter((selection) => !isLookup(selection)));
    if (requests <= MAX_UNPLANNED_LISTS) return;
    const { items, remaining } = await this.reader.objects({ kind }, null);
    const objects = items.length + (remaining ?? 0);
    const most = Math.max(MAX_UNPLANNED_LISTS, Math.floor(this.reader.limits.objectsSearched / objects));
    if (requests <= most) return;
    refuseRequest(
      `Cluster ${this.reader.cluster.name} has ${objects.toLocaleString('en')} ${kinds[kind].resource}, so a query ` +
        `may list them for at most ${most.toLocaleString('en')} objects. Lower first, or filter them by namespace.`,
    );
  }

  /** Whether reading all of `wide` costs less than `requests` requests for `selections`, judging by its first page. */
  private async isCheaper(
    wide: ObjectSelection,
    requests: number,
    selections: readonly ObjectSelection[],
  ): Promise<boolean> {
    if (this.chosen.has(keyOf(wide))) return true;
    if (requests <= MAX_UNPLANNED_LISTS) return false;
    const { items, next, remaining } = await this.reader.objects(wide, null);
    const lookupCost = selections.every(isLookup) ? countLists(selections) * OBJECTS_PER_LOOKUP : Infinity;
    const affordable = Math.min(
      requests * items.length,
      lookupCost,
      this.reader.limits.objectsInList - items.length,
    );
    const cheaper = next === null || (remaining !== null && remaining <= affordable);
    if (cheaper) this.chosen.add(keyOf(wide));
    return cheaper;
  }
}
