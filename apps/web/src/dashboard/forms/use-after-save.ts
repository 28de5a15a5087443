import { useEffect, useRef } from 'react';
import { navigate } from 'wouter/use-browser-location';
import { BASE_PATH } from '../../base-path.js';
import { errorText, pageWording } from '../api/page-wording.js';
import { refreshQueries } from '../api/refresh.js';
import { sessionState } from '../api/session-state.js';
import { succeeded, type FormResult } from './use-form.js';

/** Messages about saves that failed after the user had left the form. */
export const failedSaves = sessionState<string[]>([]);

/**
 * Returns a function for a form to call with the result of its save. On success it navigates to `listPath`, if the
 * form is still open. A failure that arrives after the form has closed is added to `failedSaves`.
 */
export function useAfterSave(listPath?: string): (what: string, result: FormResult) => void {
  const updateFailures = failedSaves.useUpdate();
  const isOpen = useRef(false);
  useEffect(() => {
    isOpen.current = true;
    return () => {
      isOpen.current = false;
    };
  }, []);

  return (what, result) => {
    const { userErrors = [], error } = result;
    if (succeeded(result)) {
      if (isOpen.current && listPath) navigate(BASE_PATH + listPath);
      refreshQueries();
    } else if (!isOpen.current) {
      // After an error, the server may have saved it and failed only to reply.
      const failure = error
        ? `${what} may not have been saved. ${errorText(error)}`
        : `${what} was not saved. ${userErrors.map(({ message }) => pageWording(message)).join(' ')}`;
      updateFailures((all) => [...all.filter((each) => each !== failure), failure]);
    }
  };
}
