import { useMemo } from 'react';
// Wouter's main useSearch decodes the text, which URLSearchParams would then decode again.
import { navigate, useSearch } from 'wouter/use-browser-location';
import { changedSearch, type ParamChanges } from './search.js';

export function useParams(): URLSearchParams {
  const search = useSearch();
  return useMemo(() => new URLSearchParams(search), [search]);
}

/** Adds a step that Back undoes, unless `replace` is given. */
export function setParams(changes: ParamChanges, options?: { replace?: boolean; state?: unknown }): void {
  const search = changedSearch(location.search, changes);
  if (search !== location.search) navigate(location.pathname + search, options);
}
