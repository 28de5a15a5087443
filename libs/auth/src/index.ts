export { AdminKey } from './admin-key.js';
export { AuthModule } from './auth.module.js';
export { socketAuthorization } from './socket-authorization.js';
