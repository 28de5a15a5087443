import type { ComponentType } from 'react';
import { createRoot } from 'react-dom/client';
import { RequireSignIn } from './require-sign-in.js';
import { Session } from './session.js';

/** Fills the page with the sign-in form, and then with `Content`. */
export function renderSignedIn(Content: ComponentType<{ session: Session }>): void {
  const session = new Session();
  const root = document.getElementById('root');
  if (!root) throw new Error('The page has no root element.');

  createRoot(root).render(
    <RequireSignIn session={session}>
      <Content session={session} />
    </RequireSignIn>,
  );
}
