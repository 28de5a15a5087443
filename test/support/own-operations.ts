import { readdirSync, readFileSync } from 'node:fs';
import { getIntrospectionQuery, Kind, parse, print, visit } from 'graphql';
import { getAlerts } from '../../apps/cli/src/alerts/operations.js';
import * as clusterOperations from '../../apps/cli/src/api/operations.js';
import * as capacityOperations from '../../apps/cli/src/capacity/operations.js';
import * as diagnoseOperations from '../../apps/cli/src/diagnose/operations.js';
import * as priceOperations from '../../apps/cli/src/price/operations.js';
import { fetchRecommendations } from '../../apps/cli/src/recommend/fetch-recommendations.js';
import { getTimeline } from '../../apps/cli/src/timeline/operations.js';
import { groupsPage } from '../../apps/cli/src/top/group-operations.js';
import {
  groupColumnsFor,
  metricColumnsFor,
  wideGroupColumnsFor,
} from '../../apps/cli/src/top/metric-columns.js';
import { getCurrentRound, metricsPage } from '../../apps/cli/src/top/operations.js';
import { getUsage } from '../../apps/cli/src/usage/operations.js';

const read = (path) => readFileSync(path, 'utf8');
const filesIn = (folder, pattern) =>
  readdirSync(folder, { recursive: true })
    .filter((name) => pattern.test(name))
    .map((name) => `${folder}/${name}`);
const matchesIn = (path, pattern) => [...read(path).matchAll(pattern)].map(([, text]) => text);

/** With the fragments that it spreads: its own file's, or else another's. */
function complete(operation, known) {
  const used = new Set([operation]);
  for (const definition of used) {
    visit(definition, {
      FragmentSpread: ({ name }) => void used.add(known.find((each) => each.name?.value === name.value)),
    });
  }
  return [...used].map(print).join('\n');
}

async function ofDashboard() {
  const files = filesIn('apps/web/src/dashboard', /\.tsx?$/);
  const written = files.map((path) =>
    matchesIn(path, /\bgraphql\(\s*`([^`]*)`/g).flatMap((text) => parse(text).definitions),
  );
  const texts = written.flatMap((own) =>
    own
      .filter(({ kind }) => kind === Kind.OPERATION_DEFINITION)
      .map((operation) => complete(operation, [...own, ...written.flat()].filter(isFragment))),
  );
  // The others are put together at run time.
  for (const path of files.filter((each) => /\bgraphql\(\s*\w/.test(read(each)))) {
    const exported = Object.values(await import(`../../${path}`));
    texts.push(...exported.map((each) => print(each.query ?? each)));
  }
  return texts;
}

const isFragment = ({ kind }) => kind === Kind.FRAGMENT_DEFINITION;

async function ofCommandLine() {
  const operations = [
    ...Object.values(clusterOperations),
    ...Object.values(capacityOperations),
    ...Object.values(diagnoseOperations),
    ...Object.values(priceOperations).filter(({ query }) => query),
    getAlerts,
    getTimeline,
    getUsage,
    getCurrentRound,
  ];
  for (const level of ['NODE', 'POD', 'WORKLOAD'])
    operations.push(metricsPage(metricColumnsFor(level, true)), metricsPage(metricColumnsFor(level, false)));
  operations.push(groupsPage([...groupColumnsFor('NODE', true), ...wideGroupColumnsFor('NODE', true)]));
  const run = (operation) => operations.push(operation) && { items: [], pageInfo: {} };
  for (const id of [undefined, '1']) await fetchRecommendations({ run }, { id }, 1);
  return operations.map(({ query }) => query);
}

/** The text of every operation that kubetide sends or shows, by where it comes from. */
export async function ownOperations() {
  return {
    dashboard: await ofDashboard(),
    'command line': await ofCommandLine(),
    playground: filesIn('apps/web/src/playground/examples', /\.graphql$/).map(read),
    docs: ['README.md', ...filesIn('docs', /\.md$/)].flatMap((page) =>
      matchesIn(page, /```graphql\n([^]*?)```/g),
    ),
    introspection: [
      getIntrospectionQuery(),
      getIntrospectionQuery({
        specifiedByUrl: true,
        directiveIsRepeatable: true,
        schemaDescription: true,
        inputValueDeprecation: true,
        oneOf: true,
      }),
    ],
  };
}
