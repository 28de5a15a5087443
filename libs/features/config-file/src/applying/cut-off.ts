// A file that was cut off is often still valid YAML, so it is also compared with the one that was applied.
import { difference, isSubset } from 'es-toolkit';
import type { Entry, Section } from '../reading/file-schema.js';
import type { Config } from '../reading/read-config.js';

/** An entry that loses one of these fields gives more access, or sends more alerts. */
const LIMIT_FIELDS = ['clusters', 'clusterSelector', 'namespaces', 'filter', 'minimumSeverity'];
const LIMITED_SECTIONS = ['roleBindings', 'receivers'] as const;

interface EntryLimits {
  /** Tells which entries of two files may be the same one. */
  key: string;
  fields: string[];
}

const limitsOf = (entry: Entry<(typeof LIMITED_SECTIONS)[number]>): EntryLimits => ({
  key: JSON.stringify('name' in entry ? entry.name : [entry.groups, entry.emails, entry.role]),
  fields: LIMIT_FIELDS.filter((field) => Object.hasOwn(entry, field)),
});

export interface FileShape {
  length: number;
  endsWithLineBreak: boolean;
  /** Whether the last line is YAML's marker for the end of a document. */
  hasEndMarker: boolean;
  /** The sections that have entries. */
  sections: Section[];
  limits: EntryLimits[];
}

export const shapeOf = ({ source: { text }, written }: Config): FileShape => ({
  length: text.length,
  endsWithLineBreak: text.endsWith('\n'),
  hasEndMarker: text.trimEnd().endsWith('\n...'),
  sections: (Object.keys(written) as Section[]).filter((section) => written[section].length > 0),
  limits: LIMITED_SECTIONS.flatMap((section) => written[section].map(limitsOf)),
});

/** Returns the limits that the file's very last entry had in the applied file, if it has lost them and gained none. */
function lostLimits({ source, written }: Config, applied: FileShape): string[] {
  const section = LIMITED_SECTIONS.find((name) => name === Object.keys(source.value as object).at(-1));
  const entry = section && written[section].at(-1);
  if (!entry || !source.isBlockMap([section, written[section].length - 1])) return [];
  const { key, fields } = limitsOf(entry);
  const losses = applied.limits
    .filter((before) => before.key === key && isSubset(before.fields, fields))
    .map((before) => difference(before.fields, fields));
  return losses.every((lost) => lost.length > 0) ? (losses[0] ?? []) : [];
}

/** Returns the reasons to think that the file is incomplete. */
export function cutOffSigns(config: Config, applied: FileShape): string[] {
  const shape = shapeOf(config);
  if (shape.hasEndMarker) return [];
  const sign = (reason: string, remedy: string) => `The file may be half-written: ${reason}. ${remedy}.`;
  if (applied.hasEndMarker)
    return [sign('the last one ended with the line "...", and this one does not', 'Add that line')];
  if (applied.endsWithLineBreak && !shape.endsWithLineBreak && shape.length < applied.length)
    return [sign('it is shorter than the last one, and stops inside a line', 'End it with a line break')];
  const lost = lostLimits(config, applied);
  if (lost.length > 0)
    return [
      sign(
        `its last entry has lost ${lost.join(' and ')}`,
        'If you meant that, end the file with the line "..."',
      ),
    ];
  return applied.sections
    .filter((section) => !Object.hasOwn(config.source.value as object, section))
    .map((section) => sign(`${section} is missing`, `To remove all its entries, write "${section}: []"`));
}
