import type { ModuleRef } from '@nestjs/core';
import type { Caller, RequestWork } from '#platform/api';
import { DAY_MS, version } from '#platform/config';
import { DEFAULT_LIMITS, instantQuery, PromqlError, rangeQuery } from '../engine/index.js';
import { METADATA, StoredSeries } from '../series/index.js';
import { ApiParameters, invalidParameter } from './parameters.js';
import { dataReply, listReply, queryReply, replyBody } from './reply.js';
import { withinBudget } from './within-budget.js';

interface ApiRequest {
  form: URLSearchParams;
  work: RequestWork;
  caller: Caller;
  providers: ModuleRef;
  now: number;
}

interface Context extends Pick<ApiRequest, 'work' | 'now'> {
  parameters: ApiParameters;
  stored: StoredSeries;
}

/** Returns the pieces of the reply. */
type Endpoint = (context: Context) => Iterable<string> | Promise<Iterable<string>>;

/** Clients choose what to ask by the version. It must have no `features`, or Grafana takes the server for Mimir. */
const BUILD_INFO = {
  version: '3.0.0',
  revision: `kubetide-${version}`,
  branch: '',
  buildUser: '',
  buildDate: '',
  goVersion: '',
};

const query: Endpoint = async ({ parameters, stored, work, now }) => {
  const [time, limit] = [parameters.time('time', now), parameters.limit()];
  const options = { signal: work.signal, limits: { timeoutMs: parameters.timeout() } };
  const result = await withinBudget(work, stored, (source) =>
    instantQuery(parameters.text('query'), time, { ...options, source }),
  );
  return queryReply(result, time, limit);
};

const queryRange: Endpoint = async ({ parameters, stored, work }) => {
  const [range, limit] = [{ ...parameters.span(), stepMs: parameters.duration('step') }, parameters.limit()];
  const options = { signal: work.signal, limits: { timeoutMs: parameters.timeout() } };
  const result = await withinBudget(work, stored, (source) =>
    rangeQuery(parameters.text('query'), range, { ...options, source }),
  );
  return queryReply(result, range.endMs, limit);
};

type Search = Parameters<StoredSeries['labelSets']>[0];

/** An endpoint that lists something about the series that `match[]` selects. Without a range, it covers all history. */
const listing =
  (list: (stored: StoredSeries, search: Search) => Promise<readonly unknown[]>): Endpoint =>
  async ({ parameters, stored, work, now }) => {
    const limit = parameters.limit();
    const span = parameters.span(0, Math.max(now + DAY_MS, parameters.time('start', 0)));
    const search = { selectors: parameters.selectors(), ...span, maxSeries: DEFAULT_LIMITS.maxSeries };
    const signal = AbortSignal.any([work.signal, AbortSignal.timeout(parameters.timeout())]);
    try {
      return listReply(await list(stored, { ...search, signal }), limit);
    } catch (error) {
      throw signal.aborted ? new PromqlError('timeout', 'the search for series timed out') : error;
    }
  };

const series = listing((stored, search) => {
  if (search.selectors.length === 0) throw invalidParameter('match[]', 'at least one is required');
  return stored.labelSets(search);
});

const metadata: Endpoint = ({ parameters }) => {
  const metric = parameters.text('metric');
  // Here, a negative limit means none.
  const limit = parameters.text('limit').startsWith('-') ? Infinity : parameters.limit();
  const chosen = METADATA.filter(({ name }) => !metric || name === metric).slice(0, limit);
  return dataReply(
    Object.fromEntries(chosen.map(({ name, type, help }) => [name, [{ type, help, unit: '' }]])),
  );
};

const ENDPOINTS = new Map<string, Endpoint>([
  ['query', query],
  ['query_range', queryRange],
  ['series', series],
  ['labels', listing((stored, search) => stored.labelNames(search))],
  ['metadata', metadata],
  ['status/buildinfo', () => dataReply(BUILD_INFO)],
  ['rules', () => dataReply({ groups: [] })],
  ['query_exemplars', () => dataReply([])],
]);

/** Returns what answers a path below /api/v1, if anything does. */
export function endpointAt(path: string) {
  const label = /^label\/(.+)\/values$/.exec(path)?.[1];
  const endpoint = label
    ? listing((stored, search) => stored.labelValues(label, search))
    : ENDPOINTS.get(path);
  if (!endpoint) return null;
  return async ({ form, caller, providers, ...rest }: ApiRequest) =>
    replyBody(
      await endpoint({
        ...rest,
        parameters: new ApiParameters(form),
        stored: new StoredSeries(providers, caller),
      }),
    );
}
