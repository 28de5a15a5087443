export { createAuthority } from '../../apps/simulator/src/server/certificates.js';
