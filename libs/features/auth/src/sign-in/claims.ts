import { uniq } from 'es-toolkit';
import { isRecord, plainText } from '#platform/common';
import type { Profile } from './person-session.js';

const MAX_TEXT_LENGTH = 320;

export type Claims = Readonly<Record<string, unknown>>;

/** Reads a claim by its name or dotted path. A name may itself have dots, as URLs and client IDs do. */
function claimAt(claims: unknown, path: string): unknown {
  if (!isRecord(claims)) return undefined;
  if (Object.hasOwn(claims, path)) return claims[path];
  return Object.keys(claims)
    .filter((name) => path.startsWith(`${name}.`))
    .map((name) => claimAt(claims[name], path.slice(name.length + 1)))
    .find((value) => value !== undefined);
}

/** Text that cannot be stored as it is gets dropped, because cleaning it could make it match someone else's binding. */
const isStorable = (value: unknown): value is string =>
  typeof value === 'string' && value !== '' && !/[\p{Cc}\p{Cs}]/u.test(value);

/** A claim may be a list, a single group, or a map whose keys are the groups. */
export function groupsIn(claim: unknown): string[] {
  const items: unknown[] = isRecord(claim) && !Array.isArray(claim) ? Object.keys(claim) : [claim].flat();
  return items.map((item) => (typeof item === 'number' ? String(item) : item)).filter(isStorable);
}

/** Whether the provider says that it left out the groups, as Entra ID does for a person with over 200. */
export const leavesOutGroups = (idToken: Claims): boolean =>
  claimAt(idToken, '_claim_names.groups') !== undefined || idToken.hasgroups === true;

/** Cognito sends text in place of a boolean. Entra ID has no email_verified, but can add xms_edov. */
const verifiesEmail = ({ email_verified: verified, xms_edov: domainVerified }: Claims): boolean =>
  ['true', '1'].includes(JSON.stringify(verified ?? domainVerified ?? false).replaceAll('"', ''));

/** Combines the claims of the ID token and of userinfo. An email counts as verified only by the source that gives it. */
export function profileOf(
  subject: string,
  sources: readonly Claims[],
  groupsClaims: readonly string[],
): Omit<Profile, 'groupsIncomplete'> {
  const withEmail = sources.filter(({ email }) => isStorable(email) && email.length <= MAX_TEXT_LENGTH);
  const verified = withEmail.find(verifiesEmail);
  const names = ['name', 'preferred_username', 'email'].flatMap((name) =>
    sources.map((claims) => claims[name]),
  );
  return {
    subject,
    name:
      [...names, subject]
        .map((name) => typeof name === 'string' && plainText(name, MAX_TEXT_LENGTH))
        .find(Boolean) || subject,
    email: ((verified ?? withEmail[0])?.email as string | undefined) ?? null,
    emailVerified: verified !== undefined,
    groups: uniq(
      sources.flatMap((claims) => groupsClaims.flatMap((path) => groupsIn(claimAt(claims, path)))),
    ),
  };
}
