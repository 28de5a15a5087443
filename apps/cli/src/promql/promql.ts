import { z } from 'zod';
import type { Session } from '../client-command.js';
import { render, type Column, type OutputOptions, type Value } from '../output/render.js';

export interface PromqlOptions extends OutputOptions {
  time?: string;
}

const point = z.tuple([z.number(), z.string()]);
const series = z.object({
  metric: z.record(z.string(), z.string()),
  value: point.optional(),
  values: z.array(point).optional(),
});
const answer = z.object({ resultType: z.string(), result: z.union([z.array(series), point]) });

interface Row {
  labels: Map<string, string>;
  seconds: number;
  value: Value;
}

function rowsOf({ resultType, result }: z.output<typeof answer>): Row[] {
  const all = result.some((item) => typeof item === 'number')
    ? [{ metric: {}, value: point.parse(result) }]
    : (result as z.output<typeof series>[]);
  return all.flatMap(({ metric, value, values = value ? [value] : [] }: z.output<typeof series>) =>
    values.map(([seconds, text]) => ({
      labels: new Map(Object.entries(metric)),
      seconds,
      // JSON has no NaN or infinity, so those stay text.
      value: resultType !== 'string' && Number.isFinite(Number(text)) ? Number(text) : text,
    })),
  );
}

export async function promql(
  { api, terminal }: Session,
  query: string,
  options: PromqlOptions,
): Promise<void> {
  const { data, warnings } = await api.promql({ query, time: options.time ?? '' }, answer);
  const rows = rowsOf(data);
  const names = [...new Set(rows.flatMap(({ labels }) => [...labels.keys()]))].sort();
  const columns: Column<Row>[] = [
    ...names.map((name) => ({
      key: `label:${name}`,
      header: name === '__name__' ? 'METRIC' : name.toUpperCase(),
      value: ({ labels }: Row) => labels.get(name) ?? null,
    })),
    {
      key: 'time',
      ...(data.resultType === 'matrix' && { header: 'TIME' }),
      value: ({ seconds }) => new Date(Math.round(seconds * 1000)).toISOString(),
    },
    { key: 'value', header: 'VALUE', value: ({ value }) => value },
  ];
  terminal.print(await render(columns, rows, options));
  for (const warning of warnings) terminal.note(warning);
  if (rows.length === 0) terminal.note('The query found no series.');
}
