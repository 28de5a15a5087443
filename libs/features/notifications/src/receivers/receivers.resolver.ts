import { Args, ID, Mutation, Parent, Query, ResolveField, Resolver } from '@nestjs/graphql';
import { InjectRepository } from '@nestjs/typeorm';
import { Repository } from 'typeorm';
import { Access, Audited, CurrentCaller, type Caller } from '#platform/api';
import { countWaiting } from '../outbox/backlog.js';
import { ReceiverEditor } from './receiver-editor.js';
import { ReceiverCreateInput, ReceiverUpdateInput } from './receiver-inputs.js';
import { ReceiverTester } from './receiver-tester.js';
import { ReceiverEntity } from './receiver.entity.js';
import {
  Receiver,
  ReceiverDeletePayload,
  ReceiverPayload,
  ReceiverStatus,
  ReceiverTestPayload,
  managesReceiver,
} from './receiver.js';

const ID_ARGUMENT = { type: () => ID, description: "The receiver's id." };

@Resolver(() => Receiver)
export class ReceiversResolver {
  constructor(
    @InjectRepository(ReceiverEntity) private readonly rows: Repository<ReceiverEntity>,
    private readonly editor: ReceiverEditor,
    private readonly tester: ReceiverTester,
  ) {}

  @Query(() => [Receiver], {
    description:
      'The receivers of alert notifications, in name order. An operator gets those that it manages.',
  })
  @Access('operator')
  async receivers(@CurrentCaller() caller: Caller): Promise<Receiver[]> {
    return (await this.rows.find())
      .filter((row) => managesReceiver(caller, row))
      .sort((a, b) => (a.nameKey < b.nameKey ? -1 : 1));
  }

  @Mutation(() => ReceiverPayload, {
    description:
      "Saves a receiver without contacting it. It is notified of firing alerts after each cluster's next round.",
  })
  @Access('operator')
  @Audited('Add receiver', { table: 'receiver' })
  receiverCreate(
    @CurrentCaller() caller: Caller,
    @Args('input', { description: 'The new receiver.' }) input: ReceiverCreateInput,
  ): Promise<ReceiverPayload> {
    return this.editor.create(input, caller);
  }

  @Mutation(() => ReceiverPayload, {
    description: 'Changes a receiver. A new URL is sent the unsent notifications and all firing alerts.',
  })
  @Access('operator')
  @Audited('Edit receiver', { table: 'receiver' })
  receiverUpdate(
    @CurrentCaller() caller: Caller,
    @Args('id', ID_ARGUMENT) id: string,
    @Args('input', { description: 'What to change.' }) input: ReceiverUpdateInput,
  ): Promise<ReceiverPayload> {
    return this.editor.update(id, input, caller);
  }

  @Mutation(() => ReceiverDeletePayload, { description: 'Removes a receiver and its unsent notifications.' })
  @Access('operator')
  @Audited('Delete receiver', { table: 'receiver' })
  receiverDelete(
    @CurrentCaller() caller: Caller,
    @Args('id', ID_ARGUMENT) id: string,
  ): Promise<ReceiverDeletePayload> {
    return this.editor.delete(id, caller);
  }

  @Mutation(() => ReceiverTestPayload, {
    description: 'Sends a test alert at once, even to a disabled receiver. The input is not saved.',
  })
  @Access('operator')
  @Audited('Test receiver', { table: 'receiver' })
  receiverTest(
    @CurrentCaller() caller: Caller,
    @Args('id', { ...ID_ARGUMENT, nullable: true, description: 'A saved receiver.' })
    id: string | null = null,
    @Args('input', {
      type: () => ReceiverUpdateInput,
      nullable: true,
      description: 'Changes to try on the saved receiver or, without id, at least a kind and a url.',
    })
    input: ReceiverUpdateInput | null = null,
  ): Promise<ReceiverTestPayload> {
    return this.tester.test(id, input, caller);
  }

  @ResolveField(() => String, {
    nullable: true,
    description:
      'The key or person that last gave its URL. Nothing is sent while they are not an operator in all of its scope. Null if it has no scope.',
  })
  @Access('operator')
  ownerName(@Parent() { owner }: ReceiverEntity): string | null {
    const email = owner?.person?.email;
    return owner && (email && email !== owner.name ? `${owner.name} (${email})` : owner.name);
  }

  @ResolveField(() => ReceiverStatus, { description: 'Its delivery status.' })
  @Access('operator')
  async status(@Parent() row: ReceiverEntity): Promise<ReceiverStatus> {
    const { lastSuccessAt, failure, failingSince, retryAt, dropped } = row;
    const waiting = await countWaiting(this.rows.manager, row.id);
    return { lastSuccessAt, failure, failingSince, retryAt, dropped, waiting };
  }
}
