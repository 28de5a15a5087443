import { TimeSlice } from '#platform/common';

/** A placement is busy for up to a second, and a small query needs the thread about six times, so it yields every ms. */
export const shortSlice = (): TimeSlice => new TimeSlice(1);
