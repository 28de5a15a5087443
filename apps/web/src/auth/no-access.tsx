import type { ReactNode } from 'react';
import './sign-in-form.css';
import { goToProvider, type Person } from './single-sign-on.js';

/** Shows what the provider sent, which is what an admin needs in order to write a role binding. */
export function NoAccess({ person, signOut }: { person: Person; signOut: () => void }): ReactNode {
  const { name, email, emailVerified, groups, groupsIncomplete } = person;
  return (
    <main className="sign-in">
      <section>
        <h1>You have no access to kubetide</h1>
        <p>
          You signed in as <strong>{name}</strong>, but no role binding matches you. Ask an admin to add one
          for your email or one of your groups, and then reload this page.
        </p>
        <h2>Email</h2>
        <p>
          {email ?? 'The identity provider sent none.'}
          {email && !emailVerified && ' (not verified, so no binding can match it)'}
        </p>
        <h2>Groups ({groups.length})</h2>
        {groups.length > 0 ? (
          <ul aria-label="Groups" tabIndex={0}>
            {[...groups].sort().map((group) => (
              <li key={group}>{group}</li>
            ))}
          </ul>
        ) : (
          <p>The identity provider sent none.</p>
        )}
        {groupsIncomplete && (
          <p role="alert">
            Some of your groups could not be read. An admin can find the cause in the server’s log.
          </p>
        )}
        <p>If you have just joined a group, sign in again.</p>
        <button type="button" onClick={() => goToProvider({ otherAccount: true })}>
          Sign in again
        </button>
        <button type="button" className="secondary" onClick={signOut}>
          Sign out
        </button>
      </section>
    </main>
  );
}
