import { expect, test } from '@jest/globals';
import { buildSchema, graphql } from 'graphql';
import { withinRequest } from '#platform/common';
import { noteSnapshot, recentSnapshot } from '#platform/database';
import { paceSchema } from './paced-schema.js';
import { RequestBudget } from './request-budget.js';

const schema = paceSchema(
  buildSchema(
    'type Result { snapshot: String } type Query { result: Result } type Mutation { result: Result }',
  ),
);

test.each([
  ['query', 'earlier'],
  ['mutation', null],
])("the snapshot in a %s's result is %s", async (operation, snapshot) => {
  const work = new RequestBudget().open({ keyId: 1 });
  noteSnapshot('earlier', work);
  const { data } = await withinRequest(work, () =>
    graphql({
      schema,
      source: `${operation} { result { snapshot } }`,
      rootValue: { result: { snapshot: recentSnapshot } },
    }),
  );
  work.end();
  expect(data).toEqual({ result: { snapshot } });
});
