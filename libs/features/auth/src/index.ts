export { AuthModule } from './auth.module.js';
export { Authenticator, callerOf, type Credential } from './authenticator.js';
export { roleBindingSchema } from './bindings/binding-schema.js';
export { RoleBindings } from './bindings/role-bindings.js';
export { Gate } from './gate.js';
export { socketAuthorization } from './socket-authorization.js';
