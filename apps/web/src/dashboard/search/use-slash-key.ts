import { useEffect, type RefObject } from 'react';

/** Where a slash is text, or where the input could not be reached. */
const BUSY_ELEMENTS = 'input:not([type=checkbox], [type=radio]), textarea, dialog[open]';

/** Has the slash key focus an input. */
export function useSlashKey(input: RefObject<HTMLInputElement | null>): void {
  useEffect(() => {
    function focusOnSlash(event: KeyboardEvent): void {
      // Many keyboards need Shift or AltGr for a slash, and Windows reports AltGr as Ctrl with Alt.
      if (event.key !== '/' || event.metaKey || (event.ctrlKey && !event.altKey)) return;
      if (event.target instanceof Element && event.target.closest(BUSY_ELEMENTS)) return;
      event.preventDefault();
      input.current?.focus();
      input.current?.select();
    }
    addEventListener('keydown', focusOnSlash);
    return () => removeEventListener('keydown', focusOnSlash);
  }, [input]);
}
