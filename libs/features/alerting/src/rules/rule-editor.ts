import { Injectable } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import { Repository } from 'typeorm';
import { InputErrors, parseId, refuseIfInConfigFile, UserErrorCode, type Rights } from '#platform/api';
import { Log } from '#platform/config';
import { LOCKS, takeLock } from '#platform/database';
import { checkQuota, confine, forgetClusterIn, manages, seesWhole } from '#features/notifications';
import { OwnsClusterData, type ClusterDataOwner } from '#core/storage';
import { AlertLedger } from '../alerts/alert-ledger.js';
import { defineRule } from './define-rule.js';
import type { AlertRuleDeletePayload, AlertRuleInput, AlertRulePayload } from './rule-input.js';
import { AlertRule, type RuleDefinition } from './rule.js';

export const MAX_RULES = 500;
const MAX_RULES_OF_OPERATOR = 100;
const IDENTITY_FIELDS = ['severity', 'signal', 'level', 'metric'] as const;

/** Returns the rule that it wrote, or null after adding an error. */
type Write = (rules: Repository<AlertRule>, errors: InputErrors) => Promise<AlertRule | null>;

/** Creates, updates and deletes alert rules. */
@Injectable()
@OwnsClusterData()
export class RuleEditor implements ClusterDataOwner {
  constructor(
    @InjectRepository(AlertRule) private readonly rules: Repository<AlertRule>,
    private readonly ledger: AlertLedger,
    private readonly log: Log,
  ) {}

  eraseCluster(clusterId: number): Promise<void> {
    return forgetClusterIn(this.rules.manager, 'alert_rule', clusterId);
  }

  create(input: AlertRuleInput, rights: Rights): Promise<AlertRulePayload> {
    return this.commit('Created an alert rule', async (rules, errors) => {
      const existing = await rules.find();
      checkQuota(rights, existing, MAX_RULES_OF_OPERATOR, 'rules', errors.at('input'));
      if (existing.length >= MAX_RULES) errors.at('input').add(`would pass the limit of ${MAX_RULES} rules.`);
      return save(rules, null, input, rights, errors.at('input'));
    });
  }

  update(id: string, input: AlertRuleInput, rights: Rights): Promise<AlertRulePayload> {
    return this.commit('Updated an alert rule', async (rules, errors) => {
      const stored = await find(rules, id, rights, errors);
      return stored && save(rules, stored, input, rights, errors.at('input'));
    });
  }

  async delete(id: string, rights: Rights): Promise<AlertRuleDeletePayload> {
    const { rule, userErrors } = await this.commit('Deleted an alert rule', async (rules, errors) => {
      const stored = await find(rules, id, rights, errors);
      if (stored) await rules.delete(stored.id);
      return stored;
    });
    return { deletedId: rule?.id ?? null, userErrors };
  }

  /** Runs a write under a lock shared by all replicas, so that what it has validated still holds when it commits. */
  private async commit(event: string, write: Write): Promise<AlertRulePayload> {
    const errors = new InputErrors();
    const rule = await this.rules.manager.transaction(async (transaction) => {
      await takeLock(transaction, LOCKS.alertRules);
      return write(transaction.withRepository(this.rules), errors);
    });
    if (rule) {
      this.log.info({ ruleId: rule.id, rule: rule.name }, event);
      await this.ledger.review();
    }
    return { rule, userErrors: errors.all };
  }
}

/** Returns the rule that a mutation may change, or null after adding an error. */
async function find(
  rules: Repository<AlertRule>,
  text: string,
  rights: Rights,
  errors: InputErrors,
): Promise<AlertRule | null> {
  const id = parseId(text);
  const rule = id === null ? null : await rules.findOneBy({ id });
  if (!rule || !seesWhole(rights, rule)) errors.at('id').addNotFound('rule');
  else if (!manages(rights, rule))
    errors
      .at('id')
      .addMessage('That rule applies where you are not an operator.', UserErrorCode.OUT_OF_SCOPE);
  else if (!refuseIfInConfigFile(rule, errors.at('id'))) return rule;
  return null;
}

async function save(
  rules: Repository<AlertRule>,
  stored: AlertRule | null,
  input: AlertRuleInput,
  rights: Rights,
  errors: InputErrors,
): Promise<AlertRule | null> {
  const definition = defineRule(stored, input, errors);
  if (!errors.found) definition.scope = confine(rights, definition, stored, errors);
  if (errors.found) return null;
  const sameName = await rules.findOneBy({ nameKey: definition.nameKey });
  if (sameName && sameName.id !== stored?.id) {
    errors.at('name').add(`is taken by the rule "${sameName.name}".`, UserErrorCode.NAME_TAKEN);
    return null;
  }
  return saveDefinition(rules, stored, definition);
}

export function saveDefinition(
  rules: Repository<AlertRule>,
  stored: AlertRule | null,
  definition: RuleDefinition & Partial<AlertRule>,
): Promise<AlertRule> {
  const isSame = IDENTITY_FIELDS.every((name) => definition[name] === stored?.[name]);
  return rules.save({
    ...definition,
    id: stored?.id,
    generation: (stored?.generation ?? 0) + (isSame ? 0 : 1),
  });
}
