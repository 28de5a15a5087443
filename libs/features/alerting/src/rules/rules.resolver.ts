import { Args, ID, Mutation, Parent, Query, ResolveField, Resolver } from '@nestjs/graphql';
import { InjectRepository } from '@nestjs/typeorm';
import { Repository } from 'typeorm';
import { TimeRange } from '#core/query';
import {
  Access,
  Audited,
  badInput,
  RequestSignal,
  Execution,
  InputErrors,
  Label,
  toLabelList,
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

  @Query(() => [AlertRule], { description: 'Every rule in name order, the built-in ones included.' })
  @Access('fleet')
  async alertRules(): Promise<AlertRule[]> {
    return (await this.rules.find()).sort((a, b) => (a.nameKey < b.nameKey ? -1 : 1));
  }

  @Query(() => AlertRulePreview, {
    description:
      'Shows when a rule with the signal METRIC would have fired, using the stored samples. It saves nothing.',
  })
  @Access('fleet')
  alertRulePreview(
    @Args('input', { description: 'The rule. It needs no name.' }) input: AlertRuleInput,
    @Args('range', { type: () => TimeRange, nullable: true, description: 'The last 7 days, if omitted.' })
    range: TimeRange | null | undefined,
    @Execution() request: object,
    @RequestSignal() signal: AbortSignal,
  ): Promise<AlertRulePreview> {
    const errors = new InputErrors();
    const rule = defineRule(null, Object.assign({}, input, { name: 'Preview' }), errors);
    if (errors.found) throw badInput(errors.all.map(({ message }) => message).join(' '));
    return this.previewer.preview(rule, range, request, signal);
  }

  @Mutation(() => AlertRulePayload, {
    description: 'Adds a rule, which is evaluated from the next round on.',
  })
  @Audited('Add alert rule', { table: 'alert_rule' })
  alertRuleCreate(
    @Args('input', { description: 'The new rule.' }) input: AlertRuleInput,
  ): Promise<AlertRulePayload> {
    return this.editor.create(input);
  }

  @Mutation(() => AlertRulePayload, {
    description:
      'Changes a rule. Its alerts resolve if it is disabled, or if its severity, signal, level or metric changes.',
  })
  @Audited('Edit alert rule', { table: 'alert_rule' })
  alertRuleUpdate(
    @Args('id', ID_ARGUMENT) id: string,
    @Args('input', { description: 'What to change.' }) input: AlertRuleInput,
  ): Promise<AlertRulePayload> {
    return this.editor.update(id, input);
  }

  @Mutation(() => AlertRuleDeletePayload, {
    description: 'Removes a rule. Its alerts resolve, and stay in the history.',
  })
  @Audited('Delete alert rule', { table: 'alert_rule' })
  alertRuleDelete(@Args('id', ID_ARGUMENT) id: string): Promise<AlertRuleDeletePayload> {
    return this.editor.delete(id);
  }

  @ResolveField(() => [Label], { description: RULE_DESCRIPTIONS.labels })
  @Access('fleet')
  labels(@Parent() { labelMap }: AlertRule): Label[] {
    return toLabelList(labelMap);
  }
}
