export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index)).join(' ');

/** `count` fields deep, through links that are no lists. */
function deep(count) {
  const path = ['cluster(id: 1)'];
  while (path.length < count - 1) path.push(path.length % 2 ? 'node(name: "a")' : 'cluster');
  return `{ ${path.join('{')} { name ${'}'.repeat(count)}`;
}

/** For each limit: a request that reaches a figure, the highest figure allowed, and the words of its refusal. */
export const LARGE_QUERIES = {
  characters: [(count) => ['{ __typename }'.padStart(count)], 100_000, '100,000 characters'],
  lines: [(count) => [`${'\n'.repeat(count - 1)}{ __typename }`], 5000, '5,000 lines'],
  tokens: [
    (count) => [`{ alerts(states: [${'FIRING '.repeat(count - 12)}]) { totalCount } }`],
    10_000,
    '10,000 tokens',
  ],
  nesting: [(count) => [`${'{...'.repeat(count - 1)}{ __typename ${'}'.repeat(count)}`], 64, '64 deep'],
  'nesting of fragments': [
    (count) => [
      `{ ...F0 } ${times(count - 1, (n) => `fragment F${n} on Query { ${n < count - 2 ? `...F${n + 1}` : '__typename'} }`)}`,
    ],
    64,
    '64 deep',
  ],
  'nesting of variables': [
    (count) => ['{ __typename }', `{"a":${'['.repeat(count)}${']'.repeat(count)}}`],
    64,
    '64 deep',
  ],
  values: [(count) => ['{ __typename }', `{"a":[${Array(count - 1).fill(0)}]}`], 20_000, '20,000 values'],
  fragments: [
    (count) => [
      `{ ${times(count, (n) => `...F${n}`)} } ${times(count, (n) => `fragment F${n} on Query { a${n}: __typename }`)}`,
    ],
    200,
    '200 fragments',
  ],
  depth: [(count) => [deep(count)], 30, '30 deep'],
  aliases: [(count) => [`{ ${times(count, (n) => `a${n}: __typename`)} }`], 200, '200 aliases'],
  copies: [(count) => [`{ ${times(count, (n) => `a${n}: clusters { name }`)} }`], 10, '10 names'],
  repeats: [(count) => [`{ ${times(count, () => '__typename')} }`], 100, 'each field once'],
  cost: [
    (count) => [`{ ${times(count, (n) => `a${n}: usage(period: DAY) { timeZone }`)} }`],
    19,
    'cost at most 1,000,000',
  ],
};

/** Each fragment spreads the next twice. */
export const doubling = (levels, type = 'Query', leaf = '__typename') =>
  `${times(levels, (n) => `fragment F${n} on ${type} { ...F${n + 1} ...F${n + 1} }`)} fragment F${levels} on ${type} { ${leaf} }`;
