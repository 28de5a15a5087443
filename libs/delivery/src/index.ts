export { Severity, type Bulletin, type Notice } from './notice.js';
