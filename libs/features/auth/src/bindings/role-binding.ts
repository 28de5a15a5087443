import { Field, ObjectType } from '@nestjs/graphql';
import { Column, Entity, PrimaryColumn } from 'typeorm';
import { Access, OptionalText } from '#platform/api';
import { ApiKeyRole } from '../keys/api-key.js';
import { BINDING_FIELDS } from './binding-schema.js';

@Entity('role_binding')
@ObjectType({ description: 'Gives a role to people who sign in. It comes from the configuration file.' })
@Access('admin')
export class RoleBinding {
  /** Its index in the file's list. */
  @PrimaryColumn('integer', { primaryKeyConstraintName: 'role_binding_pkey' })
  position!: number;

  @Column('text', { array: true })
  @Field(() => [String], { description: BINDING_FIELDS.groups })
  groups!: string[];

  @Column('text', { array: true })
  @Field(() => [String], { description: BINDING_FIELDS.emails })
  emails!: string[];

  @Column('text')
  @Field(() => ApiKeyRole, { description: BINDING_FIELDS.role })
  role!: ApiKeyRole;

  @Column('text', { array: true, nullable: true })
  @Field(() => [String], { nullable: true, description: BINDING_FIELDS.clusters })
  clusters!: string[] | null;

  @Column('text', { name: 'cluster_selector', nullable: true })
  @OptionalText(BINDING_FIELDS.clusterSelector)
  clusterSelector!: string | null;

  @Column('text', { array: true, nullable: true })
  @Field(() => [String], { nullable: true, description: BINDING_FIELDS.namespaces })
  namespaces!: string[] | null;

  @Column('boolean')
  @Field({ description: BINDING_FIELDS.logs })
  logs!: boolean;
}
