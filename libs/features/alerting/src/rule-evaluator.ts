import { Injectable } from '@nestjs/common';
import type { Cluster } from '#core/clusters';
import { ObservesRounds, type RoundObserver, type RoundObserverFactory } from '#core/collection';
import type { ClusterState } from '#core/inventory';
import { TimeSlice } from '#platform/common';
import { Log } from '#platform/config';
import { AlertLedger, type RuleResult } from './alerts/alert-ledger.js';
import { UNKNOWN_OUTCOME } from './checks/check.js';
import { Checks } from './checks/checks.js';
import { SubjectLabels } from './checks/subject-labels.js';

/** Evaluates every rule in every round. It holds no state between rounds, so a restart changes nothing. */
@Injectable()
@ObservesRounds()
export class RuleEvaluator implements RoundObserverFactory {
  constructor(
    private readonly ledger: AlertLedger,
    private readonly checks: Checks,
    private readonly log: Log,
  ) {}

  async observeRound(cluster: Cluster, state: ClusterState | null): Promise<RoundObserver> {
    const { rules, active } = await this.ledger.rulesAndActiveAlerts(cluster);
    const labels = new SubjectLabels(state, [...active.values()].flat());
    const checks = rules.map((rule) => ({
      rule,
      check: this.checks.create(rule, cluster, active.get(rule.id) ?? [], labels),
    }));
    return {
      sample(sample) {
        for (const { check } of checks) check.sample?.(sample);
      },
      finished: async (report) => {
        const results: RuleResult[] = [];
        const timeSlice = new TimeSlice();
        for (const { rule, check } of checks) {
          if (timeSlice.isUsedUp()) await timeSlice.yield();
          try {
            results.push({ rule, outcome: await check.conclude(report) });
          } catch (error) {
            // One rule's failure, such as a corrupt block, must not stop the other rules.
            this.log.error(
              { cluster: cluster.name, rule: rule.name, err: error },
              'A rule could not be evaluated',
            );
            results.push({ rule, outcome: UNKNOWN_OUTCOME });
          }
        }
        if (active.size > 0 || results.some(({ outcome }) => outcome.breaches.length > 0)) {
          await this.ledger.record(cluster.id, report, results);
        }
      },
    };
  }
}
