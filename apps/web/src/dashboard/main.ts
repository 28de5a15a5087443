import './theme.css';
import { renderSignedIn } from '../auth/render-signed-in.js';
import { App } from './shell/app.js';

renderSignedIn(App);
