import 'graphiql/setup-workers/vite';
import { renderSignedIn } from '../auth/render-signed-in.js';
import { Playground } from './playground.js';

renderSignedIn(Playground);
