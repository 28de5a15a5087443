import type { ReactNode } from 'react';
import { graphql, type ResultOf } from '../api/graphql.js';
import { useRefreshingQuery } from '../api/use-refreshing-query.js';
import { ListChoices } from './operations.js';

export const ScopeArea = graphql(`
  fragment ScopeAreaFields on ScopeArea {
    clusterIds
    clusterSelector
    namespaces
  }
`);

type Area = ResultOf<typeof ScopeArea>;

/** Says where a rule, silence or receiver that an operator made applies. */
export function OperatorScope({ scope }: { scope: readonly Area[] }): ReactNode {
  const variables = { isAdmin: false, seesRules: false };
  const { clusters } = useRefreshingQuery({ query: ListChoices, variables, frozen: true }).data ?? {};
  const nameOf = (id: string): string => clusters?.find((each) => each.id === id)?.name ?? `number ${id}`;
  const describe = ({ clusterIds, clusterSelector, namespaces }: Area): string => {
    const selected = clusterSelector ? `the clusters with ${clusterSelector}` : 'every cluster';
    const where = clusterIds ? clusterIds.map(nameOf).join(', ') || 'a deleted cluster' : selected;
    return namespaces ? `${namespaces.join(', ')} in ${where}` : where;
  };
  return <div className="muted">Made by an operator, for {scope.map(describe).join('; ')}</div>;
}
