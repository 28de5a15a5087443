import { Fragment, useSyncExternalStore, type ReactNode } from 'react';
import { NoAccess } from './no-access.js';
import type { Session } from './session.js';
import { SignInForm } from './sign-in-form.js';

export function RequireSignIn({ session, children }: { session: Session; children: ReactNode }): ReactNode {
  const state = useSyncExternalStore(session.subscribe, session.state);
  if (state.status === 'checking') return null;
  // Another tab may sign in with a different key or person. Remounting discards everything loaded with the old one.
  if (state.status === 'signed-in') return <Fragment key={state.identity}>{children}</Fragment>;
  if (state.status === 'no-access') return <NoAccess person={state.person} signOut={session.signOut} />;
  return (
    <SignInForm
      problem={state.problem}
      initialKey={state.keyToRetry}
      signIn={(key) => session.signIn(key)}
      signInAtProvider={session.signInAtProvider}
    />
  );
}
