// Reads Prometheus' text format from bytes. A kubelet's reply is megabytes, of which few lines and labels are needed.
import { KubeError } from '../client/kube-error.js';

const [NEWLINE, SPACE, HASH, COMMA, ZERO, OPEN, CLOSE] = [10, 32, 35, 44, 48, 123, 125];
/** Lines are decoded this many bytes at a time. V8 maps new memory for each string of twice this size. */
const MAX_LINE_BYTES = 64 * 1024;
const MAX_LABEL_BYTES = 1024;
/** Only a counter that has wrapped below 0 is this large. */
const MAX_VALUE = 2 ** 63;
/** A double holds any integer of this many digits exactly. */
const MAX_EXACT_DIGITS = 15;

/** Prepares a label's name for `SampleLine`. */
export const labelName = (name: string): string => `${name}="`;

/** Like `Number`, but NaN for no text, and without copying the text of an integer. */
function numberIn(text: string, start: number, end: number): number {
  if (start >= end) return NaN;
  let value = 0;
  for (let at = start; at < end; at++) {
    const digit = text.charCodeAt(at) - ZERO;
    if (digit < 0 || digit > 9 || at - start >= MAX_EXACT_DIGITS) return Number(text.slice(start, end));
    value = value * 10 + digit;
  }
  return value;
}

/** One line of the form `name{labels} value [timestamp]`. */
export class SampleLine {
  constructor(
    private readonly labels: string,
    readonly value: number,
    /** Milliseconds since the epoch; NaN if the line has none. */
    readonly time: number,
  ) {}

  /**
   * Returns '' for a missing label. Escapes are not decoded, because Kubernetes' names have none. The result keeps the
   * text around it in memory, so store only a `copyOf` it.
   */
  label(name: string): string {
    const { labels } = this;
    for (let at = labels.indexOf(name); at >= 0; at = labels.indexOf(name, at + 1)) {
      const before = labels.charCodeAt(at - 1);
      if (before !== COMMA && before !== OPEN) continue;
      const start = at + name.length;
      return labels.slice(start, Math.min(Math.max(labels.indexOf('"', start), 0), start + MAX_LABEL_BYTES));
    }
    return '';
  }
}

/** V8 makes a part of a string by pointing into the whole, unless the part is shorter than this. */
const MIN_SLICE_LENGTH = 13;

export const copyOf = (label: string): string =>
  label.length < MIN_SLICE_LENGTH ? label : Buffer.from(label, 'latin1').toString('latin1');

export interface FamilyReader {
  read: (line: SampleLine) => void;
  /** Skips the lines whose value is 0, which are most of some families. */
  skipsZeros?: boolean;
}

/**
 * Hands the lines of some metric families to their readers, and jumps over all other families. A last line without a
 * newline was cut short, and is never read.
 */
export function scanFamilies(bytes: Buffer, families: ReadonlyMap<string, FamilyReader>): void {
  let family: FamilyReader | undefined;
  for (let start = 0; ;) {
    if (!family) start = bytes.indexOf(HASH, start);
    const end = start < 0 ? -1 : bytes.indexOf(NEWLINE, start);
    if (end < 0) return;
    if (end - start > MAX_LINE_BYTES)
      throw new KubeError('malformed', "The reply is not in Prometheus' text format.");
    if (family && bytes[start] !== HASH) {
      // A # is most likely the next family's first line, so the text stops there.
      const rest = bytes.subarray(end, start + MAX_LINE_BYTES + 1);
      const hash = rest.indexOf(HASH);
      start += readSamples(family, bytes.toString('latin1', start, end + (hash < 0 ? rest.length : hash)));
    } else {
      const name = /^# (?:HELP|TYPE) (\S+)/.exec(bytes.toString('latin1', start, end))?.[1];
      if (name) family = families.get(name);
      start = end + 1;
    }
  }
}

/** Reads the whole lines of the text, and returns their length. */
function readSamples(family: FamilyReader, text: string): number {
  let start = 0;
  for (let end; (end = text.indexOf('\n', start)) >= 0; start = end + 1) {
    let [close, valueEnd, timeEnd] = [end, end, end];
    for (; close > start && text.charCodeAt(close) !== CLOSE; close--) {
      if (text.charCodeAt(close) !== SPACE || text.charCodeAt(close - 1) === CLOSE) continue;
      timeEnd = valueEnd;
      valueEnd = close;
    }
    const value = close > start ? numberIn(text, close + 2, valueEnd) : NaN;
    if ((family.skipsZeros ? value > 0 : value >= 0) && value < MAX_VALUE)
      family.read(new SampleLine(text.slice(start, close), value, numberIn(text, valueEnd + 1, timeEnd)));
  }
  return start;
}
