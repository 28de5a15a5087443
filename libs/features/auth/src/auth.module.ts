import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { ClustersModule } from '#core/clusters';
import { ReplicasModule } from '#platform/replicas';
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

@Module({
  imports: [TypeOrmModule.forFeature([ApiKey, AuditEntry, RoleBinding]), ClustersModule, ReplicasModule],
  providers: [
    ApiKeys,
    AuditResolver,
    AuditTrail,
    Authenticator,
    BindingsResolver,
    Gate,
    KeysResolver,
    RoleBindings,
  ],
  exports: [Authenticator, Gate, RoleBindings],
})
export class AuthModule {}
