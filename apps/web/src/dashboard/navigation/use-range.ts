import { useMemo } from 'react';
import { pathOf, type Subject } from './paths.js';
import { isPast, parseRange, rangeInput, rangeParams, type Range } from './range.js';
import { changedSearch } from './search.js';
import { setParams, useParams } from './use-params.js';

interface RangeInUse {
  range: Range;
  /** As the API takes it. */
  input: ReturnType<typeof rangeInput>;
  /** A past range never changes, and says nothing about the present. */
  past: boolean;
  /** The fleet's or a subject's page in the same range. An id picks one of several pods of a name. */
  linkTo: (subject?: Subject, componentId?: string) => string;
}

export function useRange(): RangeInUse {
  const params = useParams();
  return useMemo(() => {
    const range = parseRange(params);
    return {
      range,
      input: rangeInput(range),
      past: isPast(range, Date.now()),
      linkTo: (subject, componentId) =>
        (subject ? pathOf(subject) : '/') +
        changedSearch('', { ...rangeParams(range), id: componentId ?? null }),
    };
  }, [params]);
}

export function setRange(range: Range): void {
  // A cursor pins the range in which it was made.
  setParams({ ...rangeParams(range), after: null });
}
