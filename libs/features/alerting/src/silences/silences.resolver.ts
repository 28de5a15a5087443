import { Args, ID, Mutation, Query, Resolver, Parent, ResolveField } from '@nestjs/graphql';
import { InjectRepository } from '@nestjs/typeorm';
import { Repository } from 'typeorm';
import { Access, Audited, CurrentCaller, Execution, type Caller } from '#platform/api';
import { manages, seesWhole } from '#features/notifications';
import { Memo } from '#platform/common';
import { AlertState } from '../alert-status.js';
import { AlertLedger } from '../alerts/alert-ledger.js';
import { AlertList } from '../alerts/alert-list.js';
import { AlertRule } from '../rules/rule.js';
import { Silence, SilenceDeletePayload, SilenceInput, SilencePayload } from './silence.js';
import { Silences } from './silences.js';

/** A silence has no name, so the audit trail describes it by its conditions. */
const NAME_QUERY = `SELECT concat_ws(', ',
    CASE WHEN rule_id IS NULL THEN 'Any rule' ELSE coalesce(alert_rule.name, 'A deleted rule') END,
    'cluster ' || cluster.name,
    (SELECT string_agg(key || ' ' || value, ', ') FROM jsonb_each_text(silence.filter))) AS name
  FROM silence LEFT JOIN alert_rule ON alert_rule.id = rule_id LEFT JOIN cluster ON cluster.id = cluster_id
  WHERE silence.id = $1`;

@Resolver(() => Silence)
export class SilencesResolver {
  /** The silences of one reply share the lookup of each rule's name. */
  private readonly ruleNames = new WeakMap<object, Memo<Promise<string | null>>>();

  constructor(
    private readonly store: Silences,
    private readonly ledger: AlertLedger,
    private readonly alerts: AlertList,
    @InjectRepository(AlertRule) private readonly rules: Repository<AlertRule>,
  ) {}

  @Query(() => [Silence], {
    description:
      'The active silences, with the latest end time first. An operator who is limited to some clusters or namespaces gets those that it manages.',
  })
  @Access('rules')
  async silences(@CurrentCaller() caller: Caller): Promise<Silence[]> {
    return (await this.store.list()).filter((silence) => seesWhole(caller, silence));
  }

  @ResolveField(() => Boolean, { description: 'Whether the caller may end it.' })
  @Access('viewer')
  editable(@Parent() silence: Silence, @CurrentCaller() caller: Caller): boolean {
    return manages(caller, silence);
  }

  @ResolveField(() => String, {
    nullable: true,
    description:
      "Its rule's name. Null if it has no rule, if that was deleted, or if the caller can see neither the rule nor an alert of it.",
  })
  @Access('viewer')
  ruleName(
    @Parent() { ruleId }: Silence,
    @CurrentCaller() caller: Caller,
    @Execution() request: object,
  ): Promise<string | null> | null {
    if (ruleId === null) return null;
    const names = this.ruleNames.get(request) ?? new Memo();
    this.ruleNames.set(request, names);
    return names.get(ruleId, async () => {
      const rule = await this.rules.findOneBy({ id: ruleId });
      if (!rule || seesWhole(caller, rule)) return rule?.name ?? null;
      const args = { ruleId: String(ruleId), states: Object.values(AlertState), first: 1 };
      return (await this.alerts.page(args, caller)).items[0]?.ruleName ?? null;
    });
  }

  @Mutation(() => SilencePayload, {
    description: 'Adds a silence, which mutes the notifications of alerts that match all of its conditions.',
  })
  @Access('operator')
  @Audited('Add silence', { nameQuery: NAME_QUERY })
  async silenceCreate(
    @CurrentCaller() caller: Caller,
    @Args('input', { description: 'The new silence.' }) input: SilenceInput,
  ): Promise<SilencePayload> {
    const payload = await this.store.create(input, caller);
    if (payload.silence) await this.ledger.review(payload.silence.clusterId ?? undefined);
    return payload;
  }

  @Mutation(() => SilenceDeletePayload, {
    description: 'Ends a silence now. Receivers are notified of the alerts that are still firing.',
  })
  @Access('operator')
  @Audited('End silence', { nameQuery: NAME_QUERY })
  async silenceDelete(
    @CurrentCaller() caller: Caller,
    @Args('id', { type: () => ID, description: "The silence's id." }) id: string,
  ): Promise<SilenceDeletePayload> {
    const payload = await this.store.delete(id, caller);
    if (payload.deletedId !== null) await this.ledger.review();
    return payload;
  }
}
