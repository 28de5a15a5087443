import { REQUEST_SLICE_MS, TimeSlice } from '#platform/common';

/** A placement that requests share runs outside them, and must yield as often as they do. */
export const shortSlice = (): TimeSlice => new TimeSlice(() => REQUEST_SLICE_MS);
