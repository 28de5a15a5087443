import { Field, ID, ObjectType } from '@nestjs/graphql';
import { Column, Entity, Index, PrimaryGeneratedColumn } from 'typeorm';
import { Access, DateTimeScalar, OptionalText } from '#platform/api';

/** What the provider said about a person when they signed in. */
export interface Profile {
  /** The provider's permanent id for the person. */
  subject: string;
  name: string;
  email: string | null;
  emailVerified: boolean;
  groups: string[];
  /** Whether the provider may have more groups, which could not be read. */
  groupsIncomplete: boolean;
}

/** One browser's sign-in. It holds no token of the provider, and no rights: those follow from the role bindings. */
@Entity('person_session')
@Index('person_session_digest', ['digest'], { unique: true })
@ObjectType('Session', { description: "A person's single sign-on in one browser." })
@Access('admin')
export class PersonSession implements Profile {
  @PrimaryGeneratedColumn({ primaryKeyConstraintName: 'person_session_pkey' })
  @Field(() => ID, { description: 'The id of the session.' })
  id!: number;

  /** The hash of the secret in the cookie. */
  @Column('bytea')
  digest!: Buffer;

  @Column('text')
  issuer!: string;

  @Column('text')
  @Field({
    name: 'personId',
    description: "The identity provider's permanent id for the person (the claim sub).",
  })
  subject!: string;

  @Column('text')
  @Field({ description: "The person's name." })
  name!: string;

  @Column('text', { nullable: true })
  @OptionalText("The person's email.")
  email!: string | null;

  @Column('boolean', { name: 'email_verified' })
  @Field({ description: 'Whether the provider has verified the email, so that role bindings can match it.' })
  emailVerified!: boolean;

  @Column('text', { array: true })
  @Field(() => [String], { description: 'The groups that the provider sent at sign-in.' })
  groups!: string[];

  @Column('boolean', { name: 'groups_incomplete' })
  groupsIncomplete!: boolean;

  @Column('timestamptz', { name: 'created_at' })
  @Field(() => DateTimeScalar, { description: 'When the person signed in.' })
  createdAt!: Date;

  @Column('timestamptz', { name: 'expires_at' })
  @Field(() => DateTimeScalar, { description: 'When the session ends.' })
  expiresAt!: Date;
}

/** What role bindings may match. People can often type any email at their provider, so it must be verified. */
export const bindableOf = ({
  groups,
  email,
  emailVerified,
}: Profile): { groups: string[]; email: string | null } => ({
  groups,
  email: emailVerified ? email : null,
});
