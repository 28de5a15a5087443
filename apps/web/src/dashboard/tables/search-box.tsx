import { useEffect, useState, type ReactNode } from 'react';
import { setParams, useParams } from '../navigation/use-params.js';

const PAUSE_MS = 250;

/** The `search` parameter, which follows the typing once that pauses. */
export function SearchBox({ label }: { label: string }): ReactNode {
  const applied = useParams().get('search') ?? '';
  const [draft, setDraft] = useState<string | null>(null);

  useEffect(() => {
    if (draft === null) return;
    const timer = setTimeout(() => {
      // Back undoes a search as a whole.
      setParams({ search: draft, after: null }, { replace: applied !== '' });
      setDraft(null);
    }, PAUSE_MS);
    return () => clearTimeout(timer);
  }, [draft, applied]);

  return (
    <input
      type="search"
      aria-label={label}
      placeholder={label}
      maxLength={253}
      value={draft ?? applied}
      onChange={({ target }) => setDraft(target.value)}
    />
  );
}
