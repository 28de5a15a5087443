import { graphql } from '../api/graphql.js';

export const Axis = graphql(`
  fragment Axis on Window {
    start
    end
    stepSeconds
    timestamps
    coverage
  }
`);

export const Samples = graphql(`
  fragment Samples on Series {
    values
    average
    total
  }
`);
