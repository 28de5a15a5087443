import { useState, type ReactNode } from 'react';
import { Checkbox } from '../forms/checkbox.js';

/** Offers to change finished months only once the server has refused to. */
export function useFinishedMonths() {
  const [isOffered, setOffered] = useState(false);
  const [changeFinishedMonths, setAllowed] = useState(false);
  const checkbox: ReactNode = isOffered && (
    <Checkbox
      label="Change finished months"
      hint="Their reports will differ from those that were already sent out."
      value={changeFinishedMonths}
      onChange={setAllowed}
    />
  );
  const noteErrors = (userErrors: readonly { code: string }[] = []): void => {
    if (userErrors.some(({ code }) => code === 'MONTH_FINISHED')) setOffered(true);
  };
  return { changeFinishedMonths, checkbox, noteErrors };
}
