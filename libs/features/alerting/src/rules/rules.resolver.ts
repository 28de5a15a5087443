import { Args, ID, Mutation, Parent, Query, ResolveField, Resolver } from '@nestjs/graphql';
import { InjectRepository } from '@nestjs/typeorm';
import { Repository } from 'typeorm';
import { TimeRange } from '#core/query';
import { confine, manages, seesWhole } from '#features/notifications';
import {
  Access,
  Audited,
  badInput,
  RequestSignal,
  Execution,
  InputErrors,
  Label,
  toLabelList,
  CurrentCaller,
  isOperator,
  type Caller,
} from '#platform/api';
import { AlertRulePreview } from '../preview/preview.js';
import { RulePreviewer } from '../preview/rule-previewer.js';
import { defineRule } from './define-rule.js';
import { RuleEditor } from './rule-editor.js';
import { AlertRuleDeletePayload, AlertRuleInput, AlertRulePayload } from './rule-input.js';
import { AlertRule, RULE_DESCRIPTIONS } from './rule.js';

const ID_ARGUMENT = { type: () => ID, description: "The rule's id." };

@Resolver(() => AlertRule)
export class RulesResolver {
  constructor(
    @InjectRepository(AlertRule) private readonly rules: Repository<AlertRule>,
    private readonly editor: RuleEditor,
    private readonly previewer: RulePreviewer,
  ) {}

  @Query(() => [AlertRule], {
    description:
      'Every rule in name order, the built-in ones included. An operator who is limited to some clusters or namespaces gets those that it manages.',
  })
  @Access('rules')
  async alertRules(@CurrentCaller() caller: Caller): Promise<AlertRule[]> {
    return (await this.rules.find())
      .filter((rule) => seesWhole(caller, rule))
      .sort((a, b) => (a.nameKey < b.nameKey ? -1 : 1));
  }

  @Query(() => AlertRulePreview, {
    description:
      'Shows when a rule with the signal METRIC would have fired, using the stored samples. It saves nothing.',
  })
  @Access('rules')
  alertRulePreview(
    @CurrentCaller() caller: Caller,
    @Args('input', { description: 'The rule. It needs no name.' }) input: AlertRuleInput,
    @Args('range', { type: () => TimeRange, nullable: true, description: 'The last 7 days, if omitted.' })
    range: TimeRange | null | undefined,
    @Execution() request: object,
    @RequestSignal() signal: AbortSignal,
  ): Promise<AlertRulePreview> {
    const errors = new InputErrors();
    const rule = defineRule(null, Object.assign({}, input, { name: 'Preview' }), errors);
    if (!errors.found && isOperator(caller)) rule.scope = confine(caller, rule, null, errors);
    if (errors.found) throw badInput(errors.all.map(({ message }) => message).join(' '));
    return this.previewer.preview(rule, range, caller, request, signal);
  }

  @Mutation(() => AlertRulePayload, {
    description: 'Adds a rule, which is evaluated from the next round on.',
  })
  @Access('operator')
  @Audited('Add alert rule', { table: 'alert_rule' })
  alertRuleCreate(
    @CurrentCaller() caller: Caller,
    @Args('input', { description: 'The new rule.' }) input: AlertRuleInput,
  ): Promise<AlertRulePayload> {
    return this.editor.create(input, caller);
  }

  @Mutation(() => AlertRulePayload, {
    description:
      'Changes a rule. Its alerts resolve if it is disabled, or if its severity, signal, level or metric changes.',
  })
  @Access('operator')
  @Audited('Edit alert rule', { table: 'alert_rule' })
  alertRuleUpdate(
    @CurrentCaller() caller: Caller,
    @Args('id', ID_ARGUMENT) id: string,
    @Args('input', { description: 'What to change.' }) input: AlertRuleInput,
  ): Promise<AlertRulePayload> {
    return this.editor.update(id, input, caller);
  }

  @Mutation(() => AlertRuleDeletePayload, {
    description: 'Removes a rule. Its alerts resolve, and stay in the history.',
  })
  @Access('operator')
  @Audited('Delete alert rule', { table: 'alert_rule' })
  alertRuleDelete(
    @CurrentCaller() caller: Caller,
    @Args('id', ID_ARGUMENT) id: string,
  ): Promise<AlertRuleDeletePayload> {
    return this.editor.delete(id, caller);
  }

  @ResolveField(() => Boolean, { description: 'Whether the caller may change and delete it.' })
  @Access('rules')
  editable(@Parent() rule: AlertRule, @CurrentCaller() caller: Caller): boolean {
    return !rule.inConfigFile && manages(caller, rule);
  }

  @ResolveField(() => [Label], { description: RULE_DESCRIPTIONS.labels })
  @Access('rules')
  labels(@Parent() { labelMap }: AlertRule): Label[] {
    return toLabelList(labelMap);
  }
}
