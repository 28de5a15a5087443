import type { ReactNode } from 'react';
import { graphql } from '../api/graphql.js';
import { useRefreshingQuery } from '../api/use-refreshing-query.js';
import { formatCount } from '../format/units.js';
import './alerts.css';

const CountFiring = graphql(`
  query CountFiring {
    alerts(first: 1) {
      totalCount
    }
  }
`);

export function FiringCount(): ReactNode {
  const count = useRefreshingQuery({ query: CountFiring, variables: {} }).data?.alerts.totalCount;
  if (!count) return null;
  return (
    <span className="firing-count">
      {formatCount(count)}
      <span className="visually-hidden"> firing</span>
    </span>
  );
}
