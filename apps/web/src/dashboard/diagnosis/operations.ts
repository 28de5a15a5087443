import { graphql, type ResultOf } from '../api/graphql.js';
import { ChangeRow } from '../timeline/operations.js';

const Finding = graphql(
  `
    fragment Finding on Finding {
      kind
      summary
      since
      path
      change {
        ...ChangeRow
      }
    }
  `,
  [ChangeRow],
);

export const DiagnoseComponent = graphql(
  `
    query DiagnoseComponent($clusterId: ID!, $componentId: ID!, $range: TimeRange) {
      cluster(id: $clusterId) {
        component(id: $componentId) {
          diagnose(range: $range) {
            ...Finding
          }
        }
      }
    }
  `,
  [Finding],
);

export const DiagnoseIncident = graphql(
  `
    query DiagnoseIncident($id: ID!) {
      incident(id: $id) {
        diagnose {
          ...Finding
        }
      }
    }
  `,
  [Finding],
);

export type Finding = ResultOf<typeof Finding>;
