// A file that was cut off is often still valid YAML, so it is also compared with the one that was applied.
import type { Section } from '../reading/file-schema.js';
import type { Config } from '../reading/read-config.js';

export interface FileShape {
  length: number;
  endsWithLineBreak: boolean;
  /** Whether the last line is YAML's marker for the end of a document. */
  hasEndMarker: boolean;
  /** The sections that have entries. */
  sections: Section[];
}

export const shapeOf = ({ source: { text }, written }: Config): FileShape => ({
  length: text.length,
  endsWithLineBreak: text.endsWith('\n'),
  hasEndMarker: text.trimEnd().endsWith('\n...'),
  sections: (Object.keys(written) as Section[]).filter((section) => written[section].length > 0),
});

/** Returns the reasons to think that the file is incomplete. */
export function cutOffSigns(config: Config, applied: FileShape): string[] {
  const shape = shapeOf(config);
  if (shape.hasEndMarker) return [];
  const sign = (reason: string, remedy: string) => `The file may be half-written: ${reason}. ${remedy}.`;
  if (applied.hasEndMarker)
    return [sign('the last one ended with the line "...", and this one does not', 'Add that line')];
  if (applied.endsWithLineBreak && !shape.endsWithLineBreak && shape.length < applied.length)
    return [sign('it is shorter than the last one, and stops inside a line', 'End it with a line break')];
  return applied.sections
    .filter((section) => !Object.hasOwn(config.source.value as object, section))
    .map((section) => sign(`${section} is missing`, `To remove all its entries, write "${section}: []"`));
}
