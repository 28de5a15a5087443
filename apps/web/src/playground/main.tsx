import 'graphiql/setup-workers/vite';
import { createRoot } from 'react-dom/client';
import { RequireSignIn } from '../auth/require-sign-in.js';
import { Session } from '../auth/session.js';
import { Playground } from './playground.js';

const session = new Session();
const root = document.getElementById('root');
if (!root) throw new Error('The page has no root element.');

createRoot(root).render(
  <RequireSignIn session={session}>
    <Playground session={session} />
  </RequireSignIn>,
);
