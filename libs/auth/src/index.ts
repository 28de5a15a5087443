export { AuthModule } from './auth.module.js';
export { Authenticator, callerOf } from './authenticator.js';
export { Gate } from './gate/gate.js';
export { FIELD_NEEDS, TYPE_RULES } from './gate/policy.js';
export { socketAuthorization } from './socket-authorization.js';
