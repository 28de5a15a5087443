import { graphql, type ResultOf } from '../api/graphql.js';

export const ListPrices = graphql(`
  query ListPrices {
    prices {
      id
      clusterId
      nodeSelector
      from
      until
      inConfigFile
      nodeHour
      coreHour
      gibHour
      gpuHour
      claimGibHour
      sentGib
    }
    clusters {
      id
      name
    }
  }
`);

export const ListNodePrices = graphql(`
  query ListNodePrices($id: ID!) {
    cluster(id: $id) {
      nodePrices {
        instanceType
        nodeCount
        exampleNode
        priceIds
        nodeHour
        coreHour
        gibHour
        gpuHour
      }
    }
  }
`);

export const SetPrice = graphql(`
  mutation SetPrice($input: PriceInput!) {
    result: priceSet(input: $input) {
      userErrors {
        code
        field
        message
      }
    }
  }
`);

export const EndPrice = graphql(`
  mutation EndPrice($input: PriceChangeInput!) {
    result: priceEnd(input: $input) {
      userErrors {
        code
        field
        message
      }
    }
  }
`);

export const DeletePrice = graphql(`
  mutation DeletePrice($id: ID!, $timeZone: String, $changeFinishedMonths: Boolean) {
    result: priceDelete(id: $id, timeZone: $timeZone, changeFinishedMonths: $changeFinishedMonths) {
      userErrors {
        code
        field
        message
      }
    }
  }
`);

export type Price = ResultOf<typeof ListPrices>['prices'][number];
export type NamedCluster = ResultOf<typeof ListPrices>['clusters'][number];
export type NodePrice = NonNullable<
  NonNullable<ResultOf<typeof ListNodePrices>['cluster']>['nodePrices']
>[number];
