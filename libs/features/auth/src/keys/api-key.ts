import { Field, ID, InputType, ObjectType, registerEnumType } from '@nestjs/graphql';
import { Column, Entity, Index, PrimaryGeneratedColumn } from 'typeorm';
import {
  Access,
  AllFields,
  DateTimeScalar,
  DurationScalar,
  NotSecret,
  OptionalText,
  Payload,
} from '#platform/api';

/** The roles, from the one that may do most to the one that may do least. */
export enum ApiKeyRole {
  ADMIN = 'ADMIN',
  OPERATOR = 'OPERATOR',
  VIEWER = 'VIEWER',
}

registerEnumType(ApiKeyRole, {
  name: 'ApiKeyRole',
  description: 'What a key or a person may do.',
  valuesMap: {
    ADMIN: { description: 'Full access, including creating keys.' },
    OPERATOR: {
      description:
        'A viewer who may also silence, and manage rules and receivers, within its own clusters and namespaces.',
    },
    VIEWER: { description: 'Read-only access to the clusters and namespaces of the key.' },
  },
});

const NAME = 'Who or what uses the key. Unique among the keys that are not revoked, ignoring case.';
const ROLE = { description: 'What the key may do.' };
const CLUSTERS = {
  nullable: true,
  description: 'The clusters that the key is limited to. Null means all, including those registered later.',
};
const NAMESPACES = {
  nullable: true,
  description:
    'The namespaces that the key is limited to, in each of its clusters. Null means all, and also gives access to nodes and cluster totals.',
};
const LOGS = "Whether the key may read containers' logs, live and in incidents.";
const time = (description: string) => Field(() => DateTimeScalar, { nullable: true, description });

@Entity('api_key')
@Index('api_key_digest', ['digest'], { unique: true })
@Index('api_key_name_key', ['nameKey'], { unique: true, where: 'revoked_at IS NULL' })
@ObjectType({ description: 'An API key. Its secret is shown once, and only a hash of it is stored.' })
@Access('admin')
export class ApiKey {
  @PrimaryGeneratedColumn({ primaryKeyConstraintName: 'api_key_pkey' })
  @Field(() => ID, { description: 'The id of the key. Ids are never reused.' })
  id!: number;

  @Column('text')
  @Field({ description: NAME })
  name!: string;

  @Column('text', { name: 'name_key' })
  nameKey!: string;

  @Column('bytea')
  digest!: Buffer;

  @Column('text')
  @Field({ description: 'The prefix and last characters of the secret, to help recognize the key.' })
  hint!: string;

  @Column('text')
  @Field(() => ApiKeyRole, ROLE)
  role!: ApiKeyRole;

  @Column('integer', { name: 'cluster_ids', array: true, nullable: true })
  @Field(() => [ID], CLUSTERS)
  clusterIds!: number[] | null;

  @Column('text', { array: true, nullable: true })
  @Field(() => [String], NAMESPACES)
  namespaces!: string[] | null;

  @Column('boolean')
  @Field({ description: LOGS })
  logs!: boolean;

  @Column('timestamptz', { name: 'created_at' })
  @Field(() => DateTimeScalar, { description: 'When the key was created.' })
  createdAt!: Date;

  @Column('timestamptz', { name: 'expires_at', nullable: true })
  @time('When the key expires. Null if it never does.')
  expiresAt!: Date | null;

  @Column('timestamptz', { name: 'revoked_at', nullable: true })
  @time('When the key was revoked. Null if it has not been.')
  revokedAt!: Date | null;

  @Column('timestamptz', { name: 'last_used_at', nullable: true })
  @time('When the key was last accepted, to within a minute.')
  lastUsedAt!: Date | null;
}

@InputType({
  description:
    'A new key. An admin cannot be limited. Keys cannot be edited: create another, and revoke the old one.',
})
export class ApiKeyInput {
  @Field({ description: NAME })
  @NotSecret()
  name!: string;

  @Field(() => ApiKeyRole, { ...ROLE, nullable: true, defaultValue: ApiKeyRole.VIEWER })
  role!: ApiKeyRole | null;

  @Field(() => [ID], CLUSTERS)
  clusterIds?: string[] | null;

  @Field(() => [String], NAMESPACES)
  @NotSecret()
  namespaces?: string[] | null;

  @Field(() => Boolean, { nullable: true, description: `${LOGS} False if omitted, except for an admin.` })
  logs?: boolean | null;

  @time('When the key expires. Without this or expiresIn, it never expires.')
  expiresAt?: number | null;

  @Field(() => DurationScalar, { nullable: true, description: 'How long until the key expires.' })
  expiresIn?: number | null;
}

@ObjectType({ description: 'The result of revoking a key.' })
export class ApiKeyPayload extends Payload {
  @Field(() => ApiKey, { nullable: true, description: 'The key as saved. Null if there are userErrors.' })
  apiKey!: ApiKey | null;
}

@ObjectType({ description: 'The result of creating a key.' })
export class ApiKeyCreatePayload extends ApiKeyPayload {
  @OptionalText('The secret, to send as "Authorization: Bearer SECRET". It cannot be retrieved later.')
  secret!: string | null;
}

@ObjectType({ description: 'What an API key, or one role binding of a person, allows.' })
@AllFields('viewer')
export class AccessGrant {
  @Field(() => ApiKeyRole, { description: 'The role in these clusters and namespaces.' })
  role!: ApiKeyRole;

  @Field(() => [ID], { nullable: true, description: 'The clusters that it covers now. Null means all.' })
  clusterIds!: readonly number[] | null;

  @Field(() => [String], {
    nullable: true,
    description: 'The namespaces that it covers in those clusters. Null means the whole clusters.',
  })
  namespaces!: readonly string[] | null;

  @Field({ description: 'Whether logs may be read there.' })
  logs!: boolean;
}

@ObjectType({
  description:
    'What the key or person of this request may do. A person can have several grants. The other fields then say what any of them has.',
})
@AllFields('viewer')
export class Permissions {
  @Field(() => ID, { nullable: true, description: "The API key's id. Null for the server's admin key." })
  keyId!: number | null;

  @Field({ description: "The key's name." })
  name!: string;

  @Field(() => ApiKeyRole, ROLE)
  role!: ApiKeyRole;

  @Field(() => [ID], CLUSTERS)
  clusterIds!: readonly number[] | null;

  @Field(() => [String], NAMESPACES)
  namespaces!: readonly string[] | null;

  @Field({ description: LOGS })
  logs!: boolean;

  @Field(() => [AccessGrant], {
    description: 'Each applies only to its own clusters and namespaces. A key has exactly one.',
  })
  grants!: AccessGrant[];
}
