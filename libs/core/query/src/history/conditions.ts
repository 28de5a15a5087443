import { Level } from '#core/processing';
import type { ComponentConditions, ComponentMatch, Population } from '#core/storage';
import { badInput, selectorArgument } from '#platform/api';
import type { ComponentFilter } from '../schema/inputs.js';

const { NODE, NAMESPACE, WORKLOAD, POD, CONTAINER, CLAIM } = Level;
const ANY_LEVEL = Object.values(Level);
const MAX_TEXT_LENGTH = 253;
const MAX_NAMESPACES = 1000;

/** The levels to which each condition applies. */
const LEVELS = {
  node: [NODE, POD, CONTAINER],
  namespace: [NAMESPACE, WORKLOAD, POD, CONTAINER, CLAIM],
  namespaces: [NAMESPACE, WORKLOAD, POD, CONTAINER, CLAIM],
  workloadKind: [WORKLOAD, POD, CONTAINER],
  workload: [WORKLOAD, POD, CONTAINER],
  pod: [POD, CONTAINER],
  podId: [POD, CONTAINER],
  id: ANY_LEVEL,
  name: ANY_LEVEL,
  search: ANY_LEVEL,
} satisfies Partial<Record<keyof ComponentFilter, Level[]>>;

/** A level and a validated filter, which select components in any cluster and time range. */
export type LevelMatch = Omit<ComponentConditions, 'cluster' | 'during'>;

/** Whether the match has no conditions besides its level and these. */
export function hasOnlyConditions(
  { selector, ...others }: LevelMatch,
  ...allowed: (keyof LevelMatch)[]
): boolean {
  const given = Object.entries<unknown>(others).filter(([, value]) => value !== undefined);
  return !selector?.length && given.every(([name]) => ['level', ...allowed].includes(name));
}

/** Returns the population that the match selects, apart from `alive`, or undefined if it has other conditions. */
export function populationOf(match: LevelMatch, cluster: Population['cluster']): Population | undefined {
  const { level, node, namespace, namespaces } = match;
  const isPopulation = hasOnlyConditions(match, 'node', 'namespace', 'namespaces', 'alive');
  return isPopulation ? { cluster, level, node, namespace, namespaces } : undefined;
}

/** Validates a GraphQL filter for a level. */
export function toMatch(level: Level, filter: ComponentFilter | null | undefined): LevelMatch {
  return { ...toComponentMatch(filter, level), level, alive: filter?.alive ?? undefined };
}

/** Validates and converts every condition except `alive`. Without a level, all conditions are allowed. */
export function toComponentMatch(filter: ComponentFilter | null | undefined, level?: Level): ComponentMatch {
  const match: ComponentMatch = {
    selector: selectorArgument('filter.labelSelector', filter?.labelSelector),
  };
  for (const [name, levels] of Object.entries(LEVELS) as [keyof typeof LEVELS, Level[]][]) {
    const given = filter?.[name];
    if (!given) continue;
    const texts = (Array.isArray(given) ? given : [given])
      .map((text) => checkedText(name, text))
      .filter(Boolean);
    const [text] = texts;
    // An empty string, as from a blank form field, is ignored.
    if (text === undefined) continue;
    if (level && !levels.includes(level)) {
      throw badInput(`filter.${name} makes no sense for level ${level}; it applies to ${levels.join(', ')}.`);
    }
    if (texts.length > MAX_NAMESPACES) throw badInput(`filter.${name} may list at most ${MAX_NAMESPACES}.`);
    if (name === 'namespaces') match.namespaces = texts;
    else if (name === 'id' || name === 'podId') match[name] = checkedId(name, text);
    else match[name] = text;
  }
  return match;
}

function checkedText(name: string, given: string): string {
  const text = given.trim();
  if (text.length > MAX_TEXT_LENGTH || /\p{Cc}/u.test(text)) {
    throw badInput(`filter.${name} must be one line of at most ${MAX_TEXT_LENGTH} characters.`);
  }
  return text;
}

function checkedId(name: string, text: string): number {
  if (!/^\d{1,15}$/.test(text))
    throw badInput(`filter.${name} must be the id of a component, as Component.id gives it.`);
  return Number(text);
}
