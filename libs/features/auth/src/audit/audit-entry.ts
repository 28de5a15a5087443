import { ArgsType, Field, ID, ObjectType, registerEnumType } from '@nestjs/graphql';
import { Column, Entity, PrimaryGeneratedColumn } from 'typeorm';
import { Access, DateTimeScalar, JsonScalar, OptionalText, PageArgs, PageOf } from '#platform/api';

export enum AuditOutcome {
  UNKNOWN = 'UNKNOWN',
  DONE = 'DONE',
  REFUSED = 'REFUSED',
  FAILED = 'FAILED',
}

registerEnumType(AuditOutcome, {
  name: 'AuditOutcome',
  description: 'How a mutation ended.',
  valuesMap: {
    UNKNOWN: {
      description:
        'The mutation is still running, or the server or its database stopped before the outcome was recorded.',
    },
    DONE: { description: 'The mutation took effect.' },
    REFUSED: { description: 'The mutation had userErrors, and changed nothing.' },
    FAILED: { description: 'The mutation ended with an error.' },
  },
});

@Entity('audit_entry')
@ObjectType({ description: 'One mutation that an admin or an operator ran.' })
@Access('admin')
export class AuditEntry {
  @PrimaryGeneratedColumn({ type: 'bigint', primaryKeyConstraintName: 'audit_entry_pkey' })
  @Field(() => ID, { description: 'The id of the entry. Later entries have higher ids.' })
  id!: number;

  @Column('timestamptz')
  @Field(() => DateTimeScalar, { description: 'When the mutation began.' })
  at!: Date;

  @Column('integer', { name: 'key_id', nullable: true })
  @Field(() => ID, {
    nullable: true,
    description: "The id of the API key. Null for the server's own admin key, and for a person.",
  })
  keyId!: number | null;

  @Column('text', { name: 'key_name' })
  @Field({ description: 'The name of the key, or of the person.' })
  keyName!: string;

  @Column('text', { name: 'person_id', nullable: true })
  @OptionalText("The identity provider's permanent id for the person (the claim sub). Null for a key.")
  personId!: string | null;

  @Column('text', { name: 'person_email', nullable: true })
  @OptionalText("The person's email, if it was verified.")
  personEmail!: string | null;

  @Column('text')
  @Field({ description: 'The name of the mutation, such as clusterUpdate.' })
  mutation!: string;

  @Column('jsonb')
  @Field(() => JsonScalar, {
    description:
      'The arguments of the mutation. Text that could be a secret is replaced by "(withheld)". Times and durations are in milliseconds.',
  })
  arguments!: object;

  @Column('text')
  @Field(() => AuditOutcome, { description: 'How the mutation ended.' })
  outcome!: AuditOutcome;

  @Column('text', { name: 'subject_id', nullable: true })
  @Field(() => ID, {
    nullable: true,
    description: 'The id of the object that was created, changed or deleted.',
  })
  subjectId!: string | null;

  @Column('text', { name: 'subject_name', nullable: true })
  @OptionalText(
    'The name of the object when the mutation began, or the name given for a new object. For a silence, this is its conditions.',
  )
  subjectName!: string | null;

  @Column('text', { nullable: true })
  @OptionalText('Why the mutation was refused or failed. Version 0.1.0 did not record this.')
  reason!: string | null;
}

@ObjectType({ description: 'A page of the audit trail, newest first.' })
@Access('admin')
export class AuditEntryPage extends PageOf(AuditEntry) {}

@ArgsType()
export class AuditTrailArgs extends PageArgs {
  @OptionalText('Only entries for the mutation with this name.')
  mutation?: string | null;

  @OptionalText(
    "Only entries that contain all of these words, ignoring case. It searches the action, the object's name, the key's name, the person's name, id and email, the outcome, the reason and the text of the arguments.",
  )
  search?: string | null;

  @Field(() => ID, { nullable: true, description: 'Only mutations that were run with this API key.' })
  keyId?: string | null;
}
