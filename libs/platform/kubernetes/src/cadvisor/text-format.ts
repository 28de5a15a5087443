// Reads Prometheus' text format from bytes. A kubelet's reply is megabytes, of which few lines and labels are needed.
import { KubeError } from '../client/kube-error.js';

const [NEWLINE, SPACE, QUOTE, HASH, COMMA, ZERO, OPEN, CLOSE] = [10, 32, 34, 35, 44, 48, 123, 125];
const MAX_LINE_BYTES = 64 * 1024;
const MAX_LABEL_BYTES = 1024;
/** Only a counter that has wrapped below 0 is this large. */
const MAX_VALUE = 2 ** 63;

/** Prepares a label's name for `SampleLine.label`. */
export const labelName = (name: string): Buffer => Buffer.from(`${name}="`);

/** One line of the form `name{labels} value [timestamp]`. It is valid only during the call that receives it. */
export class SampleLine {
  readonly value: number;
  /** Milliseconds since the epoch; NaN if the line has none. */
  readonly time: number;

  constructor(
    private readonly bytes: Buffer,
    valueStart: number,
  ) {
    const [value, time] = bytes.toString('latin1', valueStart).split(' ');
    this.value = Number(value || NaN);
    this.time = Number(time);
  }

  /** Returns '' for a missing label. Escapes are not decoded, because Kubernetes' names have none. */
  label(name: Buffer): string {
    const { bytes } = this;
    let at = bytes.indexOf(name);
    while (at >= 0 && bytes[at - 1] !== COMMA && bytes[at - 1] !== OPEN) at = bytes.indexOf(name, at + 1);
    if (at < 0) return '';
    const start = at + name.length;
    return bytes.toString('latin1', start, Math.min(bytes.indexOf(QUOTE, start), start + MAX_LABEL_BYTES));
  }
}

export interface FamilyReader {
  read: (line: SampleLine) => void;
  /** Skips the lines whose value is 0, which are most of some families. */
  skipsZeros?: boolean;
}

/**
 * Hands the lines of some metric families to their readers, and jumps over all other families. A last line without a
 * newline was cut short, and is never read.
 */
export function scanFamilies(text: Buffer, families: ReadonlyMap<string, FamilyReader>): void {
  let family: FamilyReader | undefined;
  for (let start = 0; ;) {
    if (!family) start = text.indexOf(HASH, start);
    const end = start < 0 ? -1 : text.indexOf(NEWLINE, start);
    if (end < 0) return;
    if (end - start > MAX_LINE_BYTES)
      throw new KubeError('malformed', "The reply is not in Prometheus' text format.");
    if (text[start] === HASH) {
      const name = /^# (?:HELP|TYPE) (\S+)/.exec(text.toString('latin1', start, end))?.[1];
      if (name) family = families.get(name);
    } else if (family) {
      readSample(family, text, start, end);
    }
    start = end + 1;
  }
}

function readSample(family: FamilyReader, lines: Buffer, start: number, end: number): void {
  let close = end;
  while (close > start && lines[close] !== CLOSE) close--;
  if (close === start) return;
  const valueStart = close + 2;
  const isZero = lines[valueStart] === ZERO && (valueStart + 1 === end || lines[valueStart + 1] === SPACE);
  if (isZero && family.skipsZeros) return;
  const line = new SampleLine(lines.subarray(start, end), valueStart - start);
  if (line.value >= 0 && line.value < MAX_VALUE) family.read(line);
}
