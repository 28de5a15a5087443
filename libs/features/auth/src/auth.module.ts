import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { ClustersModule } from '#core/clusters';
import { ReplicasModule } from '#platform/replicas';
import { SecretsModule } from '#platform/secrets';
import { AuditEntry } from './audit/audit-entry.js';
import { AuditTrail } from './audit/audit-trail.js';
import { AuditResolver } from './audit/audit.resolver.js';
import { Authenticator } from './authenticator.js';
import { BindingsResolver } from './bindings/bindings.resolver.js';
import { RoleBinding } from './bindings/role-binding.js';
import { RoleBindings } from './bindings/role-bindings.js';
import { Gate } from './gate.js';
import { ApiKey } from './keys/api-key.js';
import { ApiKeys } from './keys/api-keys.js';
import { KeysResolver } from './keys/keys.resolver.js';
import { Attempts } from './sign-in/attempts.js';
import { Cookies } from './sign-in/cookies.js';
import { PersonSession } from './sign-in/person-session.js';
import { Sessions } from './sign-in/sessions.js';
import { SessionsResolver } from './sign-in/sessions.resolver.js';
import { SignInController } from './sign-in/sign-in.controller.js';

@Module({
  imports: [
    TypeOrmModule.forFeature([ApiKey, AuditEntry, PersonSession, RoleBinding]),
    ClustersModule,
    ReplicasModule,
    SecretsModule,
  ],
  controllers: [SignInController],
  providers: [
    ApiKeys,
    Attempts,
    AuditResolver,
    AuditTrail,
    Authenticator,
    BindingsResolver,
    Cookies,
    Gate,
    KeysResolver,
    RoleBindings,
    Sessions,
    SessionsResolver,
  ],
  exports: [Authenticator, Gate, RoleBindings],
})
export class AuthModule {}
