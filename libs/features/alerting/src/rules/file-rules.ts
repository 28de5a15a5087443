import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { fileChange, nameKey, type FileChange, type FileEntry } from '#platform/api';
import { LOCKS, takeLock } from '#platform/database';
import { AlertLedger } from '../alerts/alert-ledger.js';
import { defineRule } from './define-rule.js';
import { MAX_RULES, saveDefinition } from './rule-editor.js';
import type { AlertRuleInput } from './rule-input.js';
import { AlertRule } from './rule.js';

type Entry = FileEntry<AlertRuleInput>;

/** Adds the errors that can be found without a database. */
export function checkFileRule({ input, errors }: Entry): void {
  defineRule(null, input, errors);
}

/** Keeps the alert rules in line with the configuration file. */
@Injectable()
export class FileRules {
  constructor(private readonly ledger: AlertLedger) {}

  /** Saves the entries, and deletes the rules that have left the file or are named in `deletedNames`. */
  async apply(transaction: EntityManager, entries: Entry[], deletedNames: string[]): Promise<FileChange[]> {
    await takeLock(transaction, LOCKS.alertRules);
    const rules = transaction.getRepository(AlertRule);
    const others = new Map((await rules.find()).map((rule) => [rule.nameKey, rule]));
    const changes: FileChange[] = [];
    for (const { input, errors } of entries) {
      const definition = { ...defineRule(null, input, errors), inConfigFile: true };
      const stored = others.get(definition.nameKey) ?? null;
      others.delete(definition.nameKey);
      const saved = await saveDefinition(rules, stored, definition);
      changes.push(...fileChange('alertRule', stored, saved, Object.keys(definition) as (keyof AlertRule)[]));
    }
    for (const rule of others.values()) {
      if (!rule.inConfigFile && !deletedNames.map(nameKey).includes(rule.nameKey)) continue;
      await rules.delete(rule.id);
      changes.push(...fileChange('alertRule', rule, null));
    }
    if ((await rules.count()) > MAX_RULES)
      entries.at(-1)?.errors.addMessage(`This would pass the limit of ${MAX_RULES} rules.`);
    return changes;
  }

  /** Resolves the alerts of rules that no longer apply. Call it after the commit. */
  afterCommit(): Promise<void> {
    return this.ledger.review();
  }
}
