import { Field, Int, ObjectType } from '@nestjs/graphql';
import { Access, OptionalText } from '#platform/api';

@ObjectType({ description: 'A reason why the configuration file was not applied.' })
@Access('admin')
export class ConfigFileProblem {
  @Field(() => Int, { nullable: true, description: 'Its line, from 1. Null if the file cannot be read.' })
  line!: number | null;

  @OptionalText('The path to the value, such as clusters[0].connection.server. Null for the whole file.')
  field!: string | null;

  @Field({ description: 'The cause, and what to do about it.' })
  message!: string;
}

/** Writes a problem as compilers do, so that editors and CI systems link to its line. */
export const formatProblem = (path: string, { line, field, message }: ConfigFileProblem): string =>
  [line === null ? path : `${path}:${line}`, field, message].filter(Boolean).join(': ');
