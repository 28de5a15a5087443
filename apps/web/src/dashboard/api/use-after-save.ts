import { useEffect, useRef } from 'react';
import type { CombinedError } from 'urql';
import { navigate } from 'wouter/use-browser-location';
import { errorText, pageWording } from './page-wording.js';
import { refreshQueries } from './refresh.js';
import { sessionState } from './session-state.js';

export interface SaveOutcome {
  faults?: readonly { message: string }[];
  error?: CombinedError;
}

/** Why saves failed after the user had left their forms. */
export const failedSaves = sessionState<string[]>([]);

/**
 * Returns the function that a form calls with the outcome of its save. It leads to `listPath` only if the form is
 * still open. If the form is not there to show a failure, the failure goes to `failedSaves`.
 */
export function useAfterSave(listPath?: string): (subject: string, outcome: SaveOutcome) => void {
  const updateFailures = failedSaves.useUpdate();
  const isOpen = useRef(false);
  useEffect(() => {
    isOpen.current = true;
    return () => {
      isOpen.current = false;
    };
  }, []);

  return (subject, { faults = [], error }) => {
    if (!error && faults.length === 0) {
      if (isOpen.current && listPath) navigate(listPath);
      refreshQueries();
    } else if (!isOpen.current) {
      // After an error, the server may have saved it and failed only to reply.
      const failure = error
        ? `${subject} may not have been saved. ${errorText(error)}`
        : `${subject} was not saved. ${faults.map(({ message }) => pageWording(message)).join(' ')}`;
      updateFailures((all) => [...all.filter((each) => each !== failure), failure]);
    }
  };
}
