import type { ReactNode } from 'react';
import { useHistoryState } from 'wouter/use-browser-location';
import { formatCount } from '../format/units.js';
import { setParams } from '../navigation/use-params.js';
import { Button } from '../ui/button.js';

export const PAGE_SIZE = 25;

interface PagerProps {
  after: string | null;
  page: { totalCount: number | null; pageInfo: { hasNextPage: boolean; endCursor: string | null } };
  /** What is counted, such as "measured in this range". */
  counted: string;
  busy: boolean;
}

/** Cursors only lead forwards, so the way back is kept in the browser's history, which a shared link lacks. */
export function Pager({ after, page, counted, busy }: PagerProps): ReactNode {
  const state = useHistoryState<{ earlierCursors?: (string | null)[] } | null>();
  const earlier = after === null ? [] : (state?.earlierCursors ?? []);
  const lost = after !== null && earlier[0] !== null;
  const { totalCount, pageInfo } = page;
  const pageCount = Math.ceil((totalCount ?? 0) / PAGE_SIZE);

  function turnTo(cursor: string | null, earlierCursors: (string | null)[]): void {
    if (!busy) setParams({ after: cursor }, { state: { earlierCursors } });
  }

  return (
    <nav className="pager row" aria-label="Pages">
      <span className="muted">
        {formatCount(totalCount)} {counted}
        {pageCount > 1 && !lost && ` · page ${earlier.length + 1} of ${formatCount(pageCount)}`}
      </span>
      {(after !== null || pageInfo.hasNextPage) && (
        <>
          <Button
            disabled={after === null}
            onClick={() => turnTo(earlier.at(-1) ?? null, earlier.slice(0, -1))}
          >
            {after !== null && earlier.length === 0 ? 'First' : 'Previous'}
          </Button>
          <Button
            disabled={!pageInfo.hasNextPage}
            onClick={() => turnTo(pageInfo.endCursor, [...earlier, after])}
          >
            Next
          </Button>
        </>
      )}
    </nav>
  );
}
