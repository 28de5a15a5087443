import { Field, InputType, ObjectType, OmitType } from '@nestjs/graphql';
import { uniq } from 'es-toolkit';
import type { Level } from '#core/processing';
import { ComponentFilter, toComponentMatch } from '#core/query';
import {
  AllFields,
  ApiError,
  NotSecret,
  OptionalText,
  selectorArgument,
  type InputErrors,
} from '#platform/api';
import { isDnsName } from '#platform/common';

const DESCRIPTION = 'Selects components. Conditions are combined with AND, as in a ComponentFilter.';
const NOT_STORED = ['alive', 'id', 'podId'] as const;
const NAMESPACES = 'Matches any of these namespaces.';
const SELECTOR =
  'A Kubernetes label selector. Labels are inherited from workloads and namespaces, as in usage reports.';
const WITHHELD = 'In a silence, null for a limited caller who does not manage it.';

@InputType({ description: DESCRIPTION })
export class AlertFilterInput extends OmitType(ComponentFilter, NOT_STORED) {
  @Field(() => [String], {
    nullable: true,
    description: `${NAMESPACES} An empty list is ignored. It cannot be used with namespace.`,
  })
  @NotSecret()
  override namespaces?: string[] | null;

  @OptionalText(SELECTOR)
  @NotSecret()
  override labelSelector?: string | null;
}

@ObjectType({ description: DESCRIPTION })
@AllFields('viewer')
export class AlertFilter extends OmitType(ComponentFilter, NOT_STORED, ObjectType) {
  @Field(() => [String], { nullable: true, description: `${NAMESPACES} ${WITHHELD}` })
  override namespaces?: string[] | null;

  @OptionalText(`${SELECTOR} ${WITHHELD}`)
  override labelSelector?: string | null;
}

/** Validates a filter and returns it in stored form: trimmed, and without empty conditions. */
export function normalizeFilter(
  filter: AlertFilterInput | null | undefined,
  level: Level | undefined,
  errors: InputErrors,
): AlertFilter {
  const { namespaces: list, ...texts } = filter ?? {};
  // A list is often pasted as one item.
  const namespaces = uniq((list ?? []).flatMap((text) => text.split(/[\s,;]+/)).filter(Boolean));
  collectError(() => toComponentMatch({ ...texts, namespaces }, level), errors);
  if (!namespaces.every(isDnsName))
    errors.about('filter.namespaces').add('must be names of namespaces, in lowercase and without wildcards.');
  if (namespaces.length > 0 && texts.namespace?.trim())
    errors.about('filter.namespaces').add('cannot be used with namespace.');

  const given = Object.entries<string | null | undefined>(texts);
  if (given.some(([, text]) => /\p{Cs}/u.test(text ?? ''))) errors.add('must be valid Unicode.');
  return {
    ...Object.fromEntries(given.flatMap(([name, text]) => (text?.trim() ? [[name, text.trim()]] : []))),
    ...(namespaces.length > 0 && { namespaces }),
  };
}

export function normalizeSelector(text: string | null | undefined, errors: InputErrors): string | null {
  collectError(() => selectorArgument('clusterSelector', text), errors);
  return text?.trim() || null;
}

/** Runs `read`, and adds the error that a query would throw to a mutation's userErrors. */
function collectError(read: () => unknown, errors: InputErrors): void {
  try {
    read();
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    errors.addMessage(error.message);
  }
}
