import { Field, ID, ObjectType, registerEnumType } from '@nestjs/graphql';
import { Access, AllFields } from './declarations/access.js';

export enum UserErrorCode {
  INVALID = 'INVALID',
  NAME_TAKEN = 'NAME_TAKEN',
  SERVER_TAKEN = 'SERVER_TAKEN',
  NOT_FOUND = 'NOT_FOUND',
  UNSUPPORTED_CREDENTIALS = 'UNSUPPORTED_CREDENTIALS',
  MONTH_FINISHED = 'MONTH_FINISHED',
  READ_ONLY = 'READ_ONLY',
  OUT_OF_SCOPE = 'OUT_OF_SCOPE',
}

registerEnumType(UserErrorCode, {
  name: 'UserErrorCode',
  description: 'Why a mutation was refused.',
  valuesMap: {
    INVALID: { description: 'The value is malformed, missing, or in conflict with another value.' },
    NAME_TAKEN: { description: 'Another object of the same type has this name.' },
    SERVER_TAKEN: { description: 'Another cluster has this API server URL.' },
    NOT_FOUND: { description: 'No object has this id.' },
    UNSUPPORTED_CREDENTIALS: {
      description: 'The kubeconfig needs a program, a file or a proxy, which kubetide does not support.',
    },
    MONTH_FINISHED: { description: 'The change would alter the cost of a month that has ended.' },
    OUT_OF_SCOPE: { description: "It reaches beyond the operator's own clusters and namespaces." },
    READ_ONLY: { description: 'The configuration file defines the object, so it can be changed only there.' },
  },
});

@ObjectType({ description: 'An error in the input of a mutation. If there are any, nothing was saved.' })
@AllFields('operator')
export class UserError {
  @Field(() => UserErrorCode, { description: 'The kind of error.' })
  code!: UserErrorCode;

  @Field(() => [String], {
    nullable: true,
    description: 'The path to the invalid argument, such as ["input", "connection", "token"].',
  })
  field!: string[] | null;

  @Field({ description: 'The cause, and what to do about it.' })
  message!: string;
}

/** The base class of every mutation's result. */
@ObjectType({ isAbstract: true })
@Access('admin')
export abstract class Payload {
  @Field(() => [UserError], { description: 'Every error in the input. Empty if there are none.' })
  userErrors!: UserError[];
}

@ObjectType({ isAbstract: true })
export abstract class DeletePayload extends Payload {
  @Field(() => ID, {
    nullable: true,
    description: 'The id of the deleted object. Null if there are userErrors.',
  })
  deletedId!: number | null;
}
