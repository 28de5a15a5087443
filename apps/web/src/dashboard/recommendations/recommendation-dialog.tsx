import type { ReactNode } from 'react';
import { Dialog } from '../alerts/parts/dialog.js';
import { CopyBlock } from '../clusters/access/copy-block.js';
import { formatDuration } from '../format/time.js';
import { formatBytes, formatCores, formatDecimal } from '../format/units.js';
import { Button } from '../ui/button.js';
import { Facts } from '../ui/facts.js';
import { Change } from './change.js';
import type { Recommendation } from './operations.js';
import { Risks } from './risks.js';

const forShell = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;

export function RecommendationDialog({
  row,
  onClose,
}: {
  row: Recommendation;
  onClose: () => void;
}): ReactNode {
  const { workload, role, container, currentRequests, currentLimits, requests, limits, patch } = row;
  const { cpuCores, memoryBytes } = requests ?? {};
  const target = `${workload.workloadKind?.toLowerCase() ?? ''}/${workload.name}`;
  const command = `kubectl -n ${forShell(workload.namespace ?? '')} patch ${forShell(target)} --patch-file patch.yaml`;
  return (
    <Dialog
      title={`${workload.name}${role === null ? '' : `, role ${role}`}, container ${container}`}
      wide
      onClose={onClose}
    >
      {(close) => (
        <>
          <Facts
            facts={{
              'CPU request': (
                <Change current={currentRequests.cpuCores} advised={cpuCores} format={formatCores} />
              ),
              'CPU limit': (
                <Change
                  current={currentLimits.cpuCores}
                  advised={limits?.cpuCores}
                  toNone={cpuCores != null && limits?.cpuCores === null}
                  format={formatCores}
                />
              ),
              'Memory request': (
                <Change current={currentRequests.memoryBytes} advised={memoryBytes} format={formatBytes} />
              ),
              'Memory limit': (
                <Change
                  current={currentLimits.memoryBytes}
                  advised={limits?.memoryBytes}
                  toNone={memoryBytes != null && limits?.memoryBytes === null}
                  format={formatBytes}
                />
              ),
              Replicas: Number.isInteger(row.replicas)
                ? row.replicas
                : `${formatDecimal(row.replicas)} on average`,
              History: formatDuration(row.historySeconds),
            }}
          />
          <p>{row.reason}</p>
          <Risks risks={row.risks} explained />
          {patch !== null && (
            <>
              <CopyBlock label="patch" text={patch} />
              <p className="muted">
                kubetide changes nothing. Copy this into the workload’s source, or save it as patch.yaml and
                run this against {workload.cluster.name}, which replaces the pods:
              </p>
              <CopyBlock label="command" text={command} />
            </>
          )}
          <div className="row">
            <Button onClick={close}>Close</Button>
          </div>
        </>
      )}
    </Dialog>
  );
}
