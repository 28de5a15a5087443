import { z } from 'zod';
import { nameProblem, normalizeName } from '#platform/api';
import { parseLabelSelector, SelectorError } from '#platform/kubernetes';
import { ApiKeyRole } from '../keys/api-key.js';
import { MAX_SCOPE_ITEMS, NAMESPACE } from '../rights.js';

const MAX_TEXT_LENGTH = 1000;

const line = z
  .string()
  .trim()
  .min(1, 'must not be empty.')
  .max(MAX_TEXT_LENGTH, `may have at most ${MAX_TEXT_LENGTH} characters.`)
  .refine((text) => !/[\p{Cc}\p{Cs}]/u.test(text), 'must not contain line breaks or control characters.');

const checkedBy = (problemOf: (text: string) => string | null) =>
  z
    .string()
    .trim()
    .superRefine((text, context) => {
      const message = problemOf(text);
      if (message) context.addIssue({ code: 'custom', message });
    });

// If an empty list or a null meant no limit, a mistake could grant access to everything.
const listOf = (item: z.ZodType<string, string>, description: string) =>
  z
    .array(item)
    .min(1, 'must not be empty.')
    .max(MAX_SCOPE_ITEMS, `may list at most ${MAX_SCOPE_ITEMS}.`)
    .optional()
    .describe(description);

function selectorProblem(text: string): string | null {
  try {
    return parseLabelSelector(text).length > 0 ? null : 'must not be empty. Omit it to grant all clusters.';
  } catch (error) {
    if (error instanceof SelectorError) return `is not a label selector: ${error.message}`;
    throw error;
  }
}

export const BINDING_FIELDS = {
  groups: "The identity provider's groups whose members it applies to. Case matters.",
  emails: 'The verified email addresses of the people that it applies to. Case is ignored.',
  role: 'What they may do.',
  clusters: 'The names of the clusters that it is limited to.',
  clusterSelector: 'Limits it to the clusters whose labels match at the time of each request.',
  namespaces: 'The namespaces that it is limited to, in each of its clusters.',
  logs: "Whether they may read containers' logs there. An admin always may.",
};

/** One item of `roleBindings` in the configuration file. */
export const roleBindingSchema = z
  .strictObject({
    groups: listOf(line, BINDING_FIELDS.groups),
    emails: listOf(
      line.regex(/^[^\s@*,<>]+@[^\s@*,<>]+$/, 'must be one whole email address, without wildcards.'),
      BINDING_FIELDS.emails,
    ),
    role: z.enum(ApiKeyRole).describe(BINDING_FIELDS.role),
    clusters: listOf(
      checkedBy((name) => nameProblem(normalizeName(name))),
      BINDING_FIELDS.clusters,
    ),
    clusterSelector: checkedBy(selectorProblem).optional().describe(BINDING_FIELDS.clusterSelector),
    namespaces: listOf(
      line.regex(NAMESPACE, 'must be the whole name of one namespace, in lower case and without wildcards.'),
      BINDING_FIELDS.namespaces,
    ),
    logs: z.boolean().optional().describe(BINDING_FIELDS.logs),
  })
  .superRefine((binding, context) => {
    const refuse = (field: string, message: string) =>
      context.addIssue({ code: 'custom', path: [field], message });
    if (!binding.groups && !binding.emails) refuse('groups', 'is required, unless emails is given.');
    if (binding.clusters && binding.clusterSelector !== undefined)
      refuse('clusterSelector', 'cannot be given with clusters. Write one binding for each.');
    if (binding.role !== ApiKeyRole.ADMIN) return;
    for (const field of ['clusters', 'clusterSelector', 'namespaces'] as const)
      if (binding[field] !== undefined) refuse(field, 'cannot limit an admin. Use the role OPERATOR.');
    if (binding.logs === false) refuse('logs', 'cannot be withheld from an admin, who could make a key.');
  });

export type RoleBindingSpec = z.output<typeof roleBindingSchema>;
