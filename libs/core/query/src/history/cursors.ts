// The schemas of page cursors. A cursor comes back from the caller, so it is validated like any other input.
import { z } from 'zod';
import { stepCount } from '#core/storage';
import { MAX_POINTS_IN_SERIES } from './window-planner.js';

/** The maximum is well past the year 9999 plus the longest step, and still fits in Date and in PostgreSQL. */
const time = z
  .int()
  .min(0)
  .max(2 ** 48);
const text = z.string().regex(/^\P{Cc}*$/u);
export const spanCursor = z.object({ start: time, end: time });
const nameKey = z.tuple([text, text, text, z.int()]);

export const windowCursor = spanCursor
  .extend({
    stepMs: z
      .int()
      .positive()
      .max(2 ** 40)
      .multipleOf(1000),
    horizon: time,
    settledUntil: time,
  })
  .refine((pinned) => pinned.start <= pinned.end && stepCount(pinned) <= MAX_POINTS_IN_SERIES);
const windows = z.array(z.object({ window: windowCursor, clusterIds: z.array(z.int()) }));
const rank = z.object({ value: z.number().nullable(), id: z.int() });

export const componentsCursor = z.object({ span: spanCursor, name: nameKey });
export const namedMetricsCursor = z.object({ window: windowCursor, name: nameKey });
export const rankedMetricsCursor = z.object({ window: windowCursor, rank });
export const namedFleetCursor = z.object({ windows, name: nameKey });
export const rankedFleetCursor = z.object({ windows, rank });
export const readingsCursor = z.object({ span: spanCursor, reading: z.tuple([time, z.string()]) });
