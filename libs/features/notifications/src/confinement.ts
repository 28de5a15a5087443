// A rule, silence or receiver that an operator made stores the clusters and namespaces that it is confined to. It belongs
// to everyone who is an operator in all of them, so it outlives the key or the person that made it.
import { Field, ID, ObjectType } from '@nestjs/graphql';
import { intersection, isSubset } from 'es-toolkit';
import type { EntityManager } from 'typeorm';
import type { ComponentMatch } from '#core/storage';
import {
  AllFields,
  isLimited,
  namespacesIn,
  operatorScope,
  OptionalText,
  unionOf,
  type Rights,
} from '#platform/api';
import { matchesSelector, parseLabelSelector } from '#platform/kubernetes';

@ObjectType({ description: 'Some namespaces in each of some clusters.' })
@AllFields('viewer')
export class ScopeArea {
  @Field(() => [ID], { nullable: true, description: 'Only these clusters. Null is no limit.' })
  clusterIds!: readonly number[] | null;

  @OptionalText('Only the clusters whose labels match. Null is no limit.')
  clusterSelector!: string | null;

  @Field(() => [String], {
    nullable: true,
    description: 'Only these namespaces. Null means the whole clusters.',
  })
  namespaces!: readonly string[] | null;
}

/** Null for an object that an admin or the configuration file made, which is not confined. */
export type Confinement = readonly ScopeArea[] | null;

export const ScopeField = (): PropertyDecorator =>
  Field(() => [ScopeArea], {
    nullable: true,
    description:
      'If an operator made it, it applies only within these areas, whatever its filter says. Otherwise null.',
  });

export interface LabeledCluster {
  id: number;
  labelMap: Readonly<Record<string, string>>;
}

/** The namespaces of one cluster that an object is confined to, which may be none. Null means the whole cluster. */
export function confinedNamespaces(scope: Confinement, { id, labelMap }: LabeledCluster): string[] | null {
  const areas = scope?.filter(
    ({ clusterIds, clusterSelector }) =>
      (clusterIds?.includes(id) ?? true) &&
      matchesSelector(parseLabelSelector(clusterSelector ?? ''), labelMap),
  );
  return areas ? unionOf(areas.map(({ namespaces }) => namespaces)) : null;
}

/** Narrows an object's own conditions to its confinement in one cluster. */
export function confineMatch(
  match: ComponentMatch,
  scope: Confinement,
  cluster: LabeledCluster,
): ComponentMatch {
  const allowed = confinedNamespaces(scope, cluster);
  return allowed ? { ...match, namespaces: intersection(allowed, match.namespaces ?? allowed) } : match;
}

/** Leaves out the areas whose clusters have all been deleted. */
export const currentAreas = (scope: Confinement): ScopeArea[] =>
  scope?.filter(({ clusterIds }) => clusterIds?.length !== 0) ?? [];

/** Whether the caller is an operator everywhere that an object applies, or can come to apply. */
export function manages(rights: Rights, { scope }: { scope: Confinement }): boolean {
  const own = operatorScope(rights);
  if (!isLimited(own)) return true;
  const areas = currentAreas(scope);
  const isOwn = ({ clusterIds, clusterSelector, namespaces }: ScopeArea): boolean => {
    const includesAll = (held: readonly string[] | null): boolean =>
      held === null || (namespaces !== null && isSubset(held, namespaces));
    if (clusterIds) return clusterIds.every((id) => includesAll(namespacesIn(own, id)));
    // Today's clusters are not enough, since the area also takes in clusters that are added later.
    const alike = own.grants.filter(
      (grant) =>
        grant.clusterIds === null || (clusterSelector !== null && grant.clusterSelector === clusterSelector),
    );
    return includesAll(unionOf(alike.map((grant) => grant.namespaces)));
  };
  return areas.length > 0 && areas.every(isOwn);
}

/** Whether the caller may read a rule, or all of a silence. */
export const seesWhole = (rights: Rights, object: { scope: Confinement }): boolean =>
  !isLimited(rights) || manages(rights, object);

/** Takes a deleted cluster out of a table's confinements, so that operators still manage what is left. */
export async function forgetClusterIn(manager: EntityManager, table: string, id: number): Promise<void> {
  await manager.query(
    `UPDATE ${table} SET scope = (
       SELECT jsonb_agg(CASE WHEN area -> 'clusterIds' = 'null' THEN area ELSE jsonb_set(area, '{clusterIds}',
         jsonb_path_query_array(area, '$.clusterIds[*] ? (@ != $id)', $1::jsonb)) END)
       FROM jsonb_array_elements(scope) AS area)
     WHERE scope @> $2::jsonb`,
    [JSON.stringify({ id }), JSON.stringify([{ clusterIds: [id] }])],
  );
}
