import type { INestApplicationContext } from '@nestjs/common';
import { Level } from '#core/processing';
import { Comparison, RuleEditor } from '#features/alerting';
import { Severity } from '#features/notifications';
import { ADMIN_RIGHTS, UserErrorCode } from '#platform/api';
import { StartupError } from '#platform/config';

/** Adds a rule that shows a team's filter, labels and a runbook. A rule of that name is left as it is. */
export async function addTeamRule(app: INestApplicationContext): Promise<void> {
  const { userErrors } = await app.get(RuleEditor).create(
    {
      name: 'Storefront uses little of its memory',
      description: 'Lower the request to what the Recommendations page suggests.',
      runbookUrl: 'https://wiki.example.com/runbooks/unused-memory',
      labels: [{ key: 'page', value: 'never' }],
      severity: Severity.INFO,
      level: Level.WORKLOAD,
      metric: 'MEMORY_USAGE_OF_REQUEST',
      comparison: Comparison.BELOW,
      threshold: 0.5,
      clusterSelector: 'kubetide.io/simulated=true',
      filter: { labelSelector: 'team=storefront' },
    },
    ADMIN_RIGHTS,
  );
  const error = userErrors.find(({ code }) => code !== UserErrorCode.NAME_TAKEN);
  if (error) throw new StartupError(`Cannot add the demo's alert rule: ${error.message}`);
}
