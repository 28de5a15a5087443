export { AdminKey } from './admin-key.js';
export { AuthModule } from './auth.module.js';
