import type { GraphQLSchema } from 'graphql';
import type { SelectQueryBuilder } from 'typeorm';
import { badInput } from '#platform/api';
import { mutationsWithWord } from './actions.js';
import type { AuditEntry } from './audit-entry.js';

const MAX_SEARCH_LENGTH = 253;
const MAX_WORDS = 10;

/** Only the string values of the arguments are searched, since their field names would match nearly every entry. */
const SEARCHED_TEXT = `lower(concat_ws(' ', subject_name, key_name, person_id, person_email, outcome, reason,
  jsonb_path_query_array(arguments, 'strict $.** ? (@.type() == "string")')))`;

/** Keeps the entries that have every word of `search`. */
export function applySearch(
  query: SelectQueryBuilder<AuditEntry>,
  search: string,
  schema: GraphQLSchema,
): void {
  const words = search.split(/[\s\p{Cc}]+/u).filter(Boolean);
  if (search.length > MAX_SEARCH_LENGTH || words.length > MAX_WORDS)
    throw badInput(`A search may have at most ${MAX_WORDS} words and ${MAX_SEARCH_LENGTH} characters.`);
  for (const [index, word] of words.entries()) {
    query.andWhere(
      `(mutation = ANY(:mutations${index}) OR strpos(${SEARCHED_TEXT}, lower(:word${index})) > 0)`,
      {
        [`mutations${index}`]: mutationsWithWord(schema, word.toLowerCase()),
        [`word${index}`]: word,
      },
    );
  }
}
