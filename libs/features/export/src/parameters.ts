// Parses the query parameters of the export URLs, which are the GraphQL arguments flattened.
import { uniq } from 'es-toolkit';
import { z } from 'zod';
import { Level } from '#core/processing';
import { metricEnum, type ComponentFilter } from '#core/query';
import { Statistic } from '#core/storage';
import { UsageGrouping, UsagePeriodLength } from '#features/usage';
import { badInput, dateTime } from '#platform/api';
import { plainText } from '#platform/common';
import { duration } from '#platform/config';

const one = <Value>(value: z.ZodType<Value, string>) =>
  z
    .array(z.string())
    .max(1, 'may be given only once')
    .transform(([text = '']) => text)
    .pipe(value);

/** A list parameter, which may be repeated or separated by commas. */
const several = <Value>(value: z.ZodType<Value, string>) =>
  z
    .array(z.string())
    .transform((texts) => texts.flatMap((text) => text.split(/[\s,]+/)).filter(Boolean))
    .pipe(z.array(value).min(1, 'must name at least one'))
    .transform(uniq);

/** An enum value. Case and underscores are ignored, so that a column heading also works as a metric's name. */
function choice<Value extends string>(type: Record<string, Value>) {
  const bare = (name: string): string => name.replaceAll('_', '').toUpperCase();
  const values = Object.values(type);
  return z
    .string()
    .transform((given) => values.find((value) => bare(value) === bare(given)) ?? given)
    .pipe(
      z.enum(values, {
        error: ({ input }) =>
          `must be one of ${values.join(', ')}, and not "${plainText(String(input), 60)}"`,
      }),
    ) as z.ZodType<Value, string>;
}

const text = one(z.string());
const flag = one(z.stringbool('must be true or false'));
const count = one(
  z
    .string()
    .regex(/^\d{1,9}$/, 'must be a whole number, such as 10')
    .transform(Number),
);
const price = one(z.string().transform(Number).pipe(z.number('must be a number, such as 0.03')));
// The + of an offset arrives as a space unless it was percent-encoded.
const time = one(
  z
    .string()
    .transform((given) => given.replace(/(?<=:[\d.]+) (?=\d\d:\d\d$)/, '+'))
    .pipe(dateTime),
);

const clusters = { cluster: text, clusterSelector: text };
const range = { last: one(duration), start: time, end: time };
const filter = {
  node: text,
  namespace: text,
  namespaces: several(z.string()),
  workloadKind: text,
  workload: text,
  pod: text,
  podId: text,
  id: text,
  name: text,
  search: text,
  labelSelector: text,
  alive: flag,
} satisfies Record<keyof ComponentFilter, z.ZodType>;

/**
 * Returns a parser for a URL whose parameters are all optional. It reports up to ten errors at once, and treats an
 * empty value as absent.
 */
function parser<Shape extends z.ZodRawShape>(shape: Shape) {
  const schema = z.strictObject(shape).partial();
  return (url: string): z.output<typeof schema> => {
    const given = new Map<string, string[]>();
    for (const [name, value] of new URLSearchParams(/\?.*/s.exec(url)?.[0])) {
      if (value.trim()) given.set(name, [...(given.get(name) ?? []), value.trim()]);
    }
    const result = schema.safeParse(Object.fromEntries(given));
    if (result.success) return result.data;
    const errors = result.error.issues.map((issue) =>
      issue.code === 'unrecognized_keys'
        ? `There is no parameter ${plainText(issue.keys.join(' or '), 100)}; there are ${Object.keys(shape).join(', ')}.`
        : `${String(issue.path[0])} ${issue.message}.`,
    );
    throw badInput(errors.slice(0, 10).join(' '));
  };
}

export const metricsParameters = parser({
  ...clusters,
  level: one(choice(Level)),
  metric: several(choice(metricEnum.type)),
  ...filter,
  ...range,
  step: one(duration),
  by: several(choice(Statistic)),
  summary: flag,
  devices: flag,
  rankBy: one(choice(metricEnum.type)),
  rankStatistic: one(choice(Statistic)),
  descending: flag,
  first: count,
  others: flag,
});

export const usageParameters = parser({
  ...clusters,
  namespaces: several(z.string()),
  labelSelector: text,
  groupBy: several(choice(UsageGrouping)),
  label: text,
  month: text,
  ...range,
  period: one(choice(UsagePeriodLength)),
  timeZone: text,
  coreHour: price,
  gibHour: price,
  gpuHour: price,
  claimGibHour: price,
  sentGib: price,
  shareIdle: flag,
  sharedNamespaces: several(z.string()),
});

export const recommendationsParameters = parser({
  ...clusters,
  ...filter,
  history: one(duration),
  atRisk: flag,
});

export const scrapeParameters = parser({ level: several(choice(Level)) });

export type MetricsParameters = ReturnType<typeof metricsParameters>;
export type UsageParameters = ReturnType<typeof usageParameters>;
export type RecommendationsParameters = ReturnType<typeof recommendationsParameters>;
