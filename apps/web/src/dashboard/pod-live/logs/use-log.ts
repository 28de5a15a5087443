import { useEffect, useState } from 'react';
import { useClient, type CombinedError } from 'urql';
import type { PodAddress } from '../operations.js';
import { appendLines, type Line } from './line-buffer.js';
import { FollowLog, ReadLog, type LogBatch } from './operations.js';
import type { LogChoice } from './use-log-choice.js';

export const TAIL = 500;
const RECONNECT_MS = 3000;

export interface Log {
  /** `read` is a log that is not followed; `ended`, one whose pod has finished or gone. */
  phase: 'loading' | 'following' | 'reconnecting' | 'ended' | 'read' | 'failed';
  lines: Line[];
  problems: LogBatch['problems'];
  error?: CombinedError;
}

const NOTHING_YET: Log = { phase: 'loading', lines: [], problems: [] };

const logOf = ({ lines, problems }: LogBatch, phase: Log['phase'], held: Line[] = []): Log => ({
  phase,
  problems,
  lines: appendLines(held, lines),
});

export function useLog(
  { clusterId, namespace, name }: PodAddress,
  { container, filter, previous, follow }: LogChoice,
): Log & { reload: () => void } {
  const client = useClient();
  const [log, setLog] = useState(NOTHING_YET);
  const [attempt, setAttempt] = useState(0);
  const reload = (): void => setAttempt((count) => count + 1);

  // Unlike another attempt at the same log, another log does not keep the old lines meanwhile.
  useEffect(() => setLog(NOTHING_YET), [container, filter, previous]);

  useEffect(() => {
    const variables = {
      clusterId,
      namespace,
      name,
      container: container || null,
      contains: filter || null,
      tail: TAIL,
    };
    const stop = (phase: Log['phase'], error?: CombinedError): void =>
      setLog((old) => ({ ...old, phase, error }));
    if (!follow) {
      const reading = client.query(ReadLog, { ...variables, previous }).subscribe(({ data, error }) => {
        const batch = data?.cluster?.pod?.logs;
        if (batch) setLog(logOf(batch, 'read'));
        else stop(error ? 'failed' : 'ended', error);
      });
      return () => reading.unsubscribe();
    }

    let hasTail = false;
    let timer: number | undefined;
    const following = client.subscription(FollowLog, variables).subscribe(({ data, error, hasNext }) => {
      if (error?.networkError) {
        stop('reconnecting');
        timer = window.setTimeout(reload, RECONNECT_MS);
      } else if (error) {
        stop('failed', error);
      } else if (data && hasNext) {
        const appends = hasTail;
        hasTail = true;
        setLog((old) => logOf(data.logs, 'following', appends ? old.lines : []));
      } else {
        stop('ended');
      }
    });
    return () => {
      clearTimeout(timer);
      following.unsubscribe();
    };
  }, [client, clusterId, namespace, name, container, filter, previous, follow, attempt]);

  return { ...log, reload };
}
