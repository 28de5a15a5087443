import { isEqual } from 'es-toolkit';
import { parseAllDocuments } from 'yaml';
import { z } from 'zod';
import { rbacObjects, type RbacObject, type RbacOptions } from '#platform/kubernetes';
import type { ApiClient } from '../api/api-client.js';
import { getManifest } from '../api/operations.js';
import { CommandError } from '../command-error.js';

const words = z.array(z.string());
const documents = z.array(
  z.looseObject({
    rules: z.array(z.strictObject({ apiGroups: words, resources: words, verbs: words })).optional(),
  }),
);

const withoutRules = ({ rules, ...rest }: { rules?: unknown }): object => rest;

/**
 * Fetches the server's RBAC manifest. It is applied with the operator's permissions, so it may differ from the built-in
 * one only in its rules, which the operator is shown.
 */
export async function fetchManifest(api: ApiClient, options: RbacOptions): Promise<RbacObject[]> {
  const { manifest } = await api.run(getManifest, options);
  const { data } = documents.safeParse(
    parseAllDocuments(manifest).map((document) => document.toJS() as unknown),
  );
  const known = rbacObjects(options);
  if (!data || !isEqual(data.map(withoutRules), known.map(withoutRules))) {
    throw new CommandError(
      "The server's RBAC manifest has unexpected objects, so it was not applied. Use the same version of kubetide as the server.",
    );
  }
  return known.map((object, index) => ({ ...object, rules: data[index]?.rules }));
}
