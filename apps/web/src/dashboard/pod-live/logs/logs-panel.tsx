import type { ReactNode } from 'react';
import { formatCount } from '../../format/units.js';
import { Button } from '../../ui/button.js';
import { Panel } from '../../ui/panel.js';
import { Empty, ErrorNotice, Loading, Notice } from '../../ui/states.js';
import type { LiveContainer, PodAddress } from '../operations.js';
import { LogControls } from './log-controls.js';
import { LogLines } from './log-lines.js';
import { useLogChoice, type LogChoice } from './use-log-choice.js';
import { TAIL, useLog, type Log } from './use-log.js';

const PHASES: Partial<Record<Log['phase'], string>> = {
  following: 'Following.',
  reconnecting: 'The connection to kubetide broke. Trying again…',
  ended: 'The pod has finished or gone, so no more lines will come.',
};

function NoLines({ phase, choice }: { phase: Log['phase']; choice: LogChoice }): ReactNode {
  if (phase === 'loading' || phase === 'reconnecting') return <Loading />;
  if (phase === 'failed') return <Empty title="The log could not be read" />;
  if (choice.filter)
    return <Empty title={`No line has “${choice.filter}”`}>Shorten or clear the filter.</Empty>;
  if (choice.previous) {
    return (
      <Empty title="No lines from a previous run">
        Only a container that has ended or restarted has one.
      </Empty>
    );
  }
  return <Empty title="No lines yet">The container has not started, or has written nothing.</Empty>;
}

function countOf({ length }: Log['lines']): string {
  if (length >= TAIL) return `The newest ${formatCount(length)} lines; the filter searches older ones too.`;
  return length === 1 ? '1 line.' : `${length} lines.`;
}

export function LogsPanel({
  address,
  containers,
}: {
  address: PodAddress;
  containers: LiveContainer[];
}): ReactNode {
  const names = containers.map(({ name }) => name);
  const [choice, choose] = useLogChoice(names);
  const { phase, lines, problems, error, reload } = useLog(address, choice);
  return (
    <Panel title="Logs" actions={<LogControls containers={names} choice={choice} choose={choose} />}>
      {error && <ErrorNotice error={error} retry={reload} />}
      {problems.map(({ container, message }) => (
        <Notice key={`${container ?? ''} ${message}`} tone="warning">
          {container && <strong>{container}: </strong>}
          {message}
        </Notice>
      ))}
      <LogLines
        key={[choice.container, choice.previous, choice.filter].join('/')}
        lines={lines}
        showsContainer={names.length > 1 && !choice.container}
      >
        <NoLines phase={phase} choice={choice} />
      </LogLines>
      <div className="row muted">
        {PHASES[phase] && <span role="status">{PHASES[phase]}</span>}
        {lines.length > 0 && <span>{countOf(lines)}</span>}
        {phase === 'read' && <Button onClick={reload}>Read again</Button>}
      </div>
    </Panel>
  );
}
