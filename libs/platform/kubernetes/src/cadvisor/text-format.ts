// Reads Prometheus' text format from bytes. A kubelet's reply is megabytes, of which few lines and labels are needed.
import { KubeError } from '../client/kube-error.js';

const [NEWLINE, SPACE, QUOTE, HASH, COMMA, ZERO, OPEN, CLOSE] = [10, 32, 34, 35, 44, 48, 123, 125];
const MAX_LINE_BYTES = 64 * 1024;
const MAX_LABEL_BYTES = 1024;
/** Only a counter that has wrapped below 0 is this large. */
const MAX_VALUE = 2 ** 63;
const NO_BYTES: Buffer = Buffer.alloc(0);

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

/** Hands the lines of some metric families to their readers, and jumps over all other families. */
export class FamilyScanner {
  private family: FamilyReader | undefined;
  private partialLine = NO_BYTES;

  constructor(private readonly families: ReadonlyMap<string, FamilyReader>) {}

  /** Takes the next bytes of the text. A last line without a newline was cut short, and is never read. */
  write(chunk: Buffer): void {
    const start = chunk.indexOf(NEWLINE) + 1;
    const end = chunk.lastIndexOf(NEWLINE) + 1;
    if (start > 0) {
      this.scan(Buffer.concat([this.partialLine, chunk.subarray(0, start)]));
      this.scan(chunk.subarray(start, end));
      this.partialLine = NO_BYTES;
    }
    this.partialLine = Buffer.concat([this.partialLine, chunk.subarray(end)]);
    if (this.partialLine.length > MAX_LINE_BYTES)
      throw new KubeError('malformed', "The reply is not in Prometheus' text format.");
  }

  private scan(lines: Buffer): void {
    for (let start = 0; start < lines.length;) {
      if (!this.family) start = lines.indexOf(HASH, start);
      if (start < 0) return;
      const end = lines.indexOf(NEWLINE, start);
      if (lines[start] === HASH) this.readComment(lines.toString('latin1', start, end));
      else if (this.family) readSample(this.family, lines, start, end);
      start = end + 1;
    }
  }

  private readComment(comment: string): void {
    const name = /^# (?:HELP|TYPE) (\S+)/.exec(comment)?.[1];
    if (name) this.family = this.families.get(name);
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
