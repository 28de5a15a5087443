import { badInput, selectorArgument } from '#api';
import { Level } from '#processing';
import type { Conditions, SubjectMatch } from '#storage';
import type { ComponentFilter } from '../schema/inputs.js';

const { NODE, NAMESPACE, WORKLOAD, POD, CONTAINER, CLAIM } = Level;
const ANY_LEVEL = Object.values(Level);
const MAX_TEXT_LENGTH = 253;

/** The levels at which each text condition makes sense. */
const LEVELS = {
  node: [NODE, POD, CONTAINER],
  namespace: [NAMESPACE, WORKLOAD, POD, CONTAINER, CLAIM],
  workloadKind: [WORKLOAD, POD, CONTAINER],
  workload: [WORKLOAD, POD, CONTAINER],
  pod: [POD, CONTAINER],
  name: ANY_LEVEL,
  search: ANY_LEVEL,
} satisfies Partial<Record<keyof ComponentFilter, Level[]>>;

export type Match = Omit<Conditions, 'cluster' | 'during'>;

export function toMatch(level: Level, filter: ComponentFilter | null | undefined): Match {
  return { ...toSubjectMatch(filter, level), level, alive: filter?.alive ?? undefined };
}

/** All of a filter but `alive`. Without a level, any condition makes sense. */
export function toSubjectMatch(filter: ComponentFilter | null | undefined, level?: Level): SubjectMatch {
  const match: SubjectMatch = {
    selector: selectorArgument('filter.labelSelector', filter?.labelSelector),
  };
  for (const [name, levels] of Object.entries(LEVELS) as [keyof typeof LEVELS, Level[]][]) {
    const text = filter?.[name]?.trim();
    // An empty field of a form is no condition.
    if (!text) continue;
    if (level && !levels.includes(level)) {
      throw badInput(`filter.${name} makes no sense for level ${level}; it applies to ${levels.join(', ')}.`);
    }
    if (text.length > MAX_TEXT_LENGTH || /\p{Cc}/u.test(text)) {
      throw badInput(`filter.${name} must be one line of at most ${MAX_TEXT_LENGTH} characters.`);
    }
    match[name] = text;
  }
  return match;
}
