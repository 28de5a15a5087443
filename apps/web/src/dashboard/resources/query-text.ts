// These query texts keep their literal types, from which `graphql` infers the type of the result.

/** Builds a query for the metrics of one component. It needs the Axis fragment. */
export const componentQuery = <Name extends string, Selection extends string>(
  name: Name,
  selection: Selection,
) =>
  `query ${name}($clusterId: ID!, $componentId: ID!, $range: TimeRange) {
    cluster(id: $clusterId) {
      component(id: $componentId) { metrics(range: $range) { window { ...Axis } ${selection} } }
    }
  }` as const;

/**
 * Builds a query for one series of the components with the highest `$by` of `$metric`, and for the sum of the
 * others if they add up. The aliases give every result the same shape.
 */
export const topQuery = <Name extends string, Resource extends string, Field extends string>(
  name: Name,
  resource: Resource,
  field: Field,
) =>
  `query ${name}($clusterId: ID!, $level: Level!, $filter: ComponentFilter, $range: TimeRange, $metric: Metric!, $by: Statistic, $addsUp: Boolean!, $first: Int) {
    cluster(id: $clusterId) {
      metrics(level: $level, filter: $filter, range: $range, rankBy: { metric: $metric, by: $by }, first: $first) {
        totalCount
        window { ...Axis }
        others @include(if: $addsUp) { values average total }
        items { component { ...ComponentIdentity } resource: ${resource} { series: ${field} { ...Samples } } }
      }
    }
  }` as const;
