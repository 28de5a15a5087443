export { AuthModule } from './auth.module.js';
export { Authenticator, callerOf, type Credential } from './authenticator.js';
export { roleBindingSchema } from './bindings/binding-schema.js';
export { RoleBindings } from './bindings/role-bindings.js';
export { Gate } from './gate.js';
export { ApiKeyRole } from './keys/api-key.js';
export { ApiKeys } from './keys/api-keys.js';
export { socketAuthorization } from './socket-authorization.js';
export { recordFileChanges } from './audit/record-changes.js';
