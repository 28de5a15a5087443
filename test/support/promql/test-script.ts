import { parseDuration, parseString } from '../../../libs/features/promql/src/engine/parsing/literals.js';
import type { WrittenSeries } from './memory-source.js';

/** An evaluation in the format of Prometheus' promqltest. An instant one has no step. */
export interface Evaluation {
  line: number;
  query: string;
  startMs: number;
  endMs: number;
  stepMs?: number;
  data: WrittenSeries[];
  expectations: { kind: string; text: string }[];
  series: WrittenSeries[];
}

const toMs = (text: string) => parseDuration(text) ?? Number(text) * 1000;
const toNumber = (text: string) => Number(text.replace(/inf/i, 'Infinity'));

function expand(word: string): (WrittenSeries['points'][number][1] | null)[] {
  const [, term, times] = /^(.*?)(?:x(\d+))?$/.exec(word)!;
  if (term === '_') return Array(Number(times ?? 1)).fill(null);
  if (term === 'stale') return ['stale'];
  const length = Number(times ?? 0) + 1;
  if (term!.startsWith('H')) return Array(length).fill('histogram');
  const [, start, increment] = /^(.+?)(?:(?<!e)([-+].+))?$/i.exec(term!)!;
  let value = toNumber(start!);
  return Array.from({ length }, (_, index) => (index && increment ? (value += toNumber(increment)) : value));
}

/** Reads a line such as `up{job="a"} 1 _ 2+1x3`. */
export function readSeries(line: string, startMs: number, stepMs: number): WrittenSeries {
  const [, name, pairs = '', rest] =
    /^([a-z_:][\w:]*)?(?:\s*\{(?!\{)((?:"(?:\\.|[^"\\])*"|[^}"])*)\})?(.*)$/i.exec(line)!;
  const labels: Record<string, string> = name ? { __name__: name } : {};
  for (const [, key, value] of pairs.matchAll(/(\w+|"[^"]*")(?:\s*=\s*("(?:\\.|[^"\\])*"|'[^']*'))?/g)) {
    const label = key!.replaceAll('"', '');
    if (value === undefined) labels.__name__ = label;
    else if (value.length > 2) labels[label] = parseString(value);
  }
  const values = rest!
    .replace(/\{\{.*?\}\}/g, 'H')
    .split(/\s+/)
    .filter(Boolean)
    .flatMap(expand);
  return {
    labels,
    points: values.flatMap((value, index) => (value === null ? [] : [[startMs + index * stepMs, value]])),
  };
}

function load(data: WrittenSeries[], added: WrittenSeries[]): WrittenSeries[] {
  const merged = new Map<string, WrittenSeries>();
  for (const { labels, points } of [...data, ...added]) {
    const key = JSON.stringify(Object.entries(labels).sort());
    const all = new Map([...(merged.get(key)?.points ?? []), ...points]);
    merged.set(key, { labels, points: [...all].sort(([a], [b]) => a - b) });
  }
  return [...merged.values()];
}

/** `load_with_nhcb` also loads each classic histogram as a native one. */
function asNativeHistograms(classic: WrittenSeries[]): WrittenSeries[] {
  return classic.flatMap(({ labels: { le, __name__: name, ...others }, points }) => {
    if (!name?.endsWith('_bucket') || le === undefined) return [];
    return {
      labels: { __name__: name.slice(0, -7), ...others },
      points: points.map(([time]) => [time, 'histogram']),
    };
  });
}

function readEvaluation(command: string, body: string[]): Omit<Evaluation, 'line' | 'data'> {
  const [, prefix, at, from, to, step, query] =
    /^eval(?:_(\w+))?\s+(?:instant\s+at\s+(\S+)|range\s+from\s+(\S+)\s+to\s+(\S+)\s+step\s+(\S+))\s+(.*)$/.exec(
      command,
    )!;
  const expectations = body.flatMap((line) => {
    const match = /^expect\s+(\w+)\s*(.*)$/.exec(line);
    return match ? { kind: match[1]!, text: match[2]! } : [];
  });
  if (prefix) expectations.push({ kind: prefix, text: '' });
  const times = { startMs: toMs(at ?? from!), endMs: toMs(at ?? to!), stepMs: step ? toMs(step) : undefined };
  const window = /from (\S+) to \S+ step (\S+)/.exec(
    expectations.find(({ kind }) => kind === 'range')?.text ?? '',
  );
  const [firstMs, everyMs] = window
    ? [toMs(window[1]!), toMs(window[2]!)]
    : [times.startMs, times.stepMs ?? 0];
  const series = body
    .filter((line) => !/^expect\s/.test(line))
    .map((line) => readSeries(/^(nan|inf)$/i.test(line) ? `{} ${line}` : line, firstMs, everyMs));
  return { query: query!, ...times, expectations, series };
}

export function readScript(text: string): Evaluation[] {
  const blocks: { line: number; command: string; body: string[] }[] = [];
  text.split('\n').forEach((written, index) => {
    const line = written.trim();
    if (/^(clear$|load(_with_nhcb)?\s|eval(_\w+)?\s)/.test(line))
      blocks.push({ line: index + 1, command: line, body: [] });
    else if (line !== '' && !line.startsWith('#')) blocks.at(-1)!.body.push(line);
  });
  let data: WrittenSeries[] = [];
  return blocks.flatMap(({ line, command, body }) => {
    if (command.startsWith('eval')) return { line, data, ...readEvaluation(command, body) };
    const [name, interval = ''] = command.split(/\s+/);
    const added = body.map((each) => readSeries(each, 0, toMs(interval)));
    if (name === 'load_with_nhcb') added.push(...asNativeHistograms(added));
    data = name === 'clear' ? [] : load(data, added);
    return [];
  });
}
