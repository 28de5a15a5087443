import { Column, Entity, PrimaryColumn } from 'typeorm';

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
export class PersonSession implements Profile {
  /** The hash of the secret in the cookie. */
  @PrimaryColumn('bytea', { primaryKeyConstraintName: 'person_session_pkey' })
  digest!: Buffer;

  @Column('text')
  issuer!: string;

  @Column('text')
  subject!: string;

  @Column('text')
  name!: string;

  @Column('text', { nullable: true })
  email!: string | null;

  @Column('boolean', { name: 'email_verified' })
  emailVerified!: boolean;

  @Column('text', { array: true })
  groups!: string[];

  @Column('boolean', { name: 'groups_incomplete' })
  groupsIncomplete!: boolean;

  @Column('timestamptz', { name: 'created_at' })
  createdAt!: Date;

  @Column('timestamptz', { name: 'expires_at' })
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
