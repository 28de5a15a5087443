import ora from 'ora';
import { canSpin } from '#platform/common';
import type { Log } from '#platform/config';

const LABEL = 'Loading simulated history';
const PERCENT_PER_LINE = 10;

export interface Progress {
  /** Shows the fraction that is done, from 0 to 1. */
  show: (fraction: number) => void;
  end: () => void;
}

function spinner(): Progress {
  // With its default options, ora intercepts Ctrl-C.
  const line = ora({ text: LABEL, discardStdin: false, hideCursor: false }).start();
  return {
    show: (fraction) => (line.text = `${LABEL}: ${Math.floor(fraction * 100)}%`),
    end: () => line.stop(),
  };
}

function logLines(log: Log): Progress {
  let shown: number | undefined;
  return {
    show(fraction) {
      const percent = Math.floor((fraction * 100) / PERCENT_PER_LINE) * PERCENT_PER_LINE;
      if (percent !== shown) log.info({ percent }, LABEL);
      shown = percent;
    },
    end: () => undefined,
  };
}

/** Shows the loading of history: as a spinner on a terminal, and as log lines otherwise. */
export const startProgress = (log: Log): Progress => (canSpin(process.stderr) ? spinner() : logLines(log));
