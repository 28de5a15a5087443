import { z } from 'zod';

const USER_ERRORS = 'userErrors { message }';
const userErrors = z.array(z.object({ message: z.string() }));

const amount = z.number().nullable();
const amounts = z.object({
  nodeHour: amount,
  coreHour: amount,
  gibHour: amount,
  gpuHour: amount,
  claimGibHour: amount,
  sentGib: amount,
});
export type Amounts = z.output<typeof amounts>;
export const AMOUNT_NAMES = amounts.keyof().options;

const price = amounts.extend({
  id: z.string(),
  clusterId: z.string().nullable(),
  nodeSelector: z.string().nullable(),
  from: z.string(),
  until: z.string().nullable(),
});
export type Price = z.output<typeof price>;

const nodePrice = amounts.extend({
  instanceType: z.string().nullable(),
  nodeCount: z.number(),
  exampleNode: z.string(),
  priceIds: z.array(z.string()),
});
export type NodePrice = z.output<typeof nodePrice>;

const fieldsOf = ({ shape }: z.ZodObject): string => `{ ${Object.keys(shape).join(' ')} }`;

export const listPrices = {
  query: `{ prices ${fieldsOf(price)} clusters { id name } }`,
  data: z.object({
    prices: z.array(price),
    clusters: z.array(z.object({ id: z.string(), name: z.string() })),
  }),
};

export const listNodePrices = {
  query: `query ($id: ID!) { cluster(id: $id) { nodePrices ${fieldsOf(nodePrice)} } }`,
  data: z.object({ cluster: z.object({ nodePrices: z.array(nodePrice) }) }),
};

const change = (mutation: string, input: string) => ({
  query: `mutation ($input: ${input}!) { result: ${mutation}(input: $input) {
    price ${fieldsOf(price)} replaced ${fieldsOf(price)} ${USER_ERRORS} } }`,
  data: z.object({ result: z.object({ price: price.nullable(), replaced: price.nullable(), userErrors }) }),
});

export const setPrice = change('priceSet', 'PriceInput');
export const endPrice = change('priceEnd', 'PriceChangeInput');

export const deletePrice = {
  query: `mutation ($id: ID!, $timeZone: String, $changeFinishedMonths: Boolean) {
    result: priceDelete(id: $id, timeZone: $timeZone, changeFinishedMonths: $changeFinishedMonths) { ${USER_ERRORS} } }`,
  data: z.object({ result: z.object({ userErrors }) }),
};
