import { Args, ID, Mutation, ObjectType, Query, Resolver } from '@nestjs/graphql';
import { Access, Audited, badInput, DeletePayload, InputErrors, parseId } from '#platform/api';
import { PersonSession } from './person-session.js';
import { Sessions } from './sessions.js';

const MAX_SEARCH_LENGTH = 320;

@ObjectType({ description: "The result of ending a person's sessions." })
class SessionRevokePayload extends DeletePayload {}

@Resolver()
export class SessionsResolver {
  constructor(private readonly store: Sessions) {}

  @Query(() => [PersonSession], {
    description: 'The newest 100 sessions of single sign-on that have not ended.',
  })
  @Access('admin')
  sessions(
    @Args('search', {
      type: () => String,
      nullable: true,
      description: 'Only people whose name, email or id contains this text, ignoring case.',
    })
    search?: string | null,
  ): Promise<PersonSession[]> {
    const text = search?.trim() ?? '';
    if (text.length > MAX_SEARCH_LENGTH || /[\p{Cc}\p{Cs}]/u.test(text))
      throw badInput(`search must be one line of at most ${MAX_SEARCH_LENGTH} characters.`);
    return this.store.list(text);
  }

  @Mutation(() => SessionRevokePayload, {
    description:
      'Ends a session and all others of the same person, with their subscriptions. They can sign in again.',
  })
  @Audited('Sign out a person', { table: 'person_session' })
  async sessionRevoke(
    @Args('id', { type: () => ID, description: "The session's id." }) text: string,
  ): Promise<SessionRevokePayload> {
    const errors = new InputErrors();
    const id = parseId(text) ?? 0;
    const existed = await this.store.revoke(id);
    if (!existed) errors.at('id').addNotFound('session');
    return { deletedId: existed ? id : null, userErrors: errors.all };
  }
}
