import { Args, ID, Mutation, Query, Resolver } from '@nestjs/graphql';
import { Access, Audited, CurrentCaller, unionOf, type Caller } from '#platform/api';
import { toAccessGrants } from '../rights.js';
import {
  ApiKey,
  ApiKeyCreatePayload,
  ApiKeyInput,
  ApiKeyPayload,
  ApiKeyRole,
  Permissions,
} from './api-key.js';
import { ApiKeys } from './api-keys.js';

@Resolver()
export class KeysResolver {
  constructor(private readonly keys: ApiKeys) {}

  @Query(() => Permissions, { description: 'What the key of this request may do.' })
  @Access('viewer')
  permissions(@CurrentCaller() caller: Caller): Permissions {
    const grants = toAccessGrants(caller);
    const held = Object.values(ApiKeyRole).find((role) => grants.some((grant) => grant.role === role));
    return {
      keyId: caller.keyId,
      name: caller.name,
      role: held ?? ApiKeyRole.VIEWER,
      clusterIds: unionOf(grants.map(({ clusterIds }) => clusterIds)),
      namespaces: unionOf(grants.map(({ namespaces }) => namespaces)),
      logs: grants.some(({ logs }) => logs),
      grants,
    };
  }

  @Query(() => [ApiKey], {
    description: "The API keys, newest first. The server's own admin key is not among them.",
  })
  @Access('admin')
  apiKeys(
    @Args('revoked', {
      type: () => Boolean,
      nullable: true,
      defaultValue: false,
      description: 'Whether to include revoked keys.',
    })
    revoked: boolean | null,
  ): Promise<ApiKey[]> {
    return this.keys.list(revoked ?? false);
  }

  @Mutation(() => ApiKeyCreatePayload, {
    description: 'Creates an API key. This is the only time that its secret is returned.',
  })
  @Audited('Create API key', { table: 'api_key' })
  apiKeyCreate(
    @Args('input', { description: 'The new key.' }) input: ApiKeyInput,
  ): Promise<ApiKeyCreatePayload> {
    return this.keys.create(input);
  }

  @Mutation(() => ApiKeyPayload, {
    description: 'Revokes an API key at once. Its subscriptions end within 20 seconds.',
  })
  @Audited('Revoke API key', { table: 'api_key' })
  apiKeyRevoke(
    @Args('id', { type: () => ID, description: "The key's id." }) id: string,
  ): Promise<ApiKeyPayload> {
    return this.keys.revoke(id);
  }
}
