// Works out the confinement of a rule, silence or receiver that is being saved.
import { intersection, isEqual, uniqWith } from 'es-toolkit';
import { Level } from '#core/processing';
import {
  operatorScope,
  seesNamespace,
  UserErrorCode,
  type InputErrors,
  type Rights,
  isLimited,
} from '#platform/api';
import type { AlertFilter } from './alert-filter.js';
import { manages, type Confinement, type ScopeArea } from './confinement.js';

/** What an object says about where it applies. */
interface Conditions {
  filter: AlertFilter;
  clusterId?: number | null;
  /** The level of the alerts that it is about, if they all have the same. */
  level?: Level;
}

const namespacesOf = ({ namespace, namespaces }: AlertFilter): string[] | null =>
  namespace ? [namespace] : (namespaces?.toSorted() ?? null);

/** The areas in which the caller is an operator. One that came from a selector keeps following the labels. */
function operatorAreas(rights: Rights, clusterId: number | null): ScopeArea[] {
  return operatorScope(rights).grants.flatMap(({ clusterIds, clusterSelector = null, namespaces }) => {
    if (clusterId !== null)
      return (clusterIds?.includes(clusterId) ?? true)
        ? { clusterIds: [clusterId], clusterSelector, namespaces }
        : [];
    if (clusterSelector !== null) return { clusterIds: null, clusterSelector, namespaces };
    return clusterIds?.length === 0 ? [] : { clusterIds, clusterSelector, namespaces };
  });
}

/**
 * Returns the confinement to store, and adds an error for conditions that reach beyond it. An edit keeps the stored
 * one unless an operator changes the namespaces, so that it cannot widen another team's object by accident.
 */
export function confine(
  rights: Rights,
  { filter, clusterId = null, level }: Conditions,
  stored: { scope: Confinement; filter: AlertFilter } | null,
  errors: InputErrors,
): Confinement {
  if (stored ? stored.scope === null : rights.isAdmin) return null;
  const named = namespacesOf(filter);
  const kept =
    rights.isAdmin || (stored && isEqual(named, namespacesOf(stored.filter))) ? stored?.scope : null;
  const areas = kept ?? operatorAreas(rights, clusterId);
  const whose = kept ? 'the operator who made it was not one' : 'you are not an operator';
  const refuse = (field: string, message: string): Confinement => {
    errors.at(field).addMessage(message, UserErrorCode.OUT_OF_SCOPE);
    return [];
  };

  if (areas.length === 0)
    return refuse('clusterId', `You are not an operator in ${clusterId === null ? 'any' : 'that'} cluster.`);
  if ((level === Level.NODE || level === Level.CLUSTER) && areas.every(({ namespaces }) => namespaces))
    return refuse(
      'level',
      `Alerts about nodes and clusters are out of scope, as ${whose} of a whole cluster.`,
    );
  const foreign = named?.find((name) => !areas.some((area) => seesNamespace(area, name)));
  if (foreign !== undefined)
    return refuse('filter', `The namespace ${JSON.stringify(foreign)} is out of scope, as ${whose} in it.`);
  if (kept || !named) return uniqWith(areas, isEqual);
  // With only the named namespaces, everyone who is an operator in those can manage it.
  const narrowed = areas.map((area) => ({
    clusterIds: area.clusterIds,
    clusterSelector: area.clusterSelector,
    namespaces: intersection(named, area.namespaces ?? named),
  }));
  return uniqWith(
    narrowed.filter(({ namespaces }) => namespaces.length > 0),
    isEqual,
  );
}

/** Keeps one team from using up a limit that all share. */
export function checkQuota(
  rights: Rights,
  existing: readonly { scope: Confinement }[],
  limit: number,
  noun: string,
  errors: InputErrors,
): void {
  if (
    isLimited(operatorScope(rights)) &&
    existing.filter((each) => each.scope && manages(rights, each)).length >= limit
  )
    errors.add(`would pass an operator's limit of ${limit} ${noun}.`);
}
