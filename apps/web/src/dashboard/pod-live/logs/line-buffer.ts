import stripAnsi from 'strip-ansi';
import type { LogBatch } from './operations.js';

export const MAX_LINES = 2000;
/** A line may have 16 KiB, so their number alone would not keep the page quick. */
export const MAX_CHARACTERS = 1_000_000;

/** `serial` tells it from equal lines, and stays as older ones are dropped. */
export type Line = LogBatch['lines'][number] & { serial: number };

/** The newest lines that fit, without terminal colour codes. */
export function appendLines(held: readonly Line[], arrived: LogBatch['lines']): Line[] {
  const next = (held.at(-1)?.serial ?? -1) + 1;
  const added = arrived.map((line, index) => ({ ...line, text: stripAnsi(line.text), serial: next + index }));
  const lines = [...held, ...added].slice(-MAX_LINES);
  let characters = 0;
  return lines.slice(lines.findLastIndex(({ text }) => (characters += text.length) > MAX_CHARACTERS) + 1);
}
