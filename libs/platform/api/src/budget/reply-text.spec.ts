import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { replyText } from './reply-text.js';
import { RequestBudget } from './request-budget.js';

test('a reply that is serialized in turns has the same text as JSON.stringify', () =>
  fc.assert(
    fc.asyncProperty(fc.jsonValue({ maxDepth: 5 }), async (value) => {
      const work = new RequestBudget().open({ keyId: null });
      await work.reply.paceList(Array(35_000).fill(0), 1);
      const data = {
        value,
        at: [new Date(0), {}],
        long: [['x'.repeat(300_000)], value],
        many: Array(7).fill({ value, text: 'x'.repeat(70_000) }),
      };
      const reply = { data, errors: undefined };
      expect([work.reply.isLarge, await replyText(work, reply)]).toEqual([true, JSON.stringify(reply)]);
      work.end();
    }),
    { seed: 1 },
  ));
