/**
 * Returns an array's entry, or NaN if there is none. Use it in loops over many numbers. With `?? NaN` or `Number`, V8
 * allocates each number that it reads from a plain array, which makes such a loop about three times as slow.
 */
// eslint-disable-next-line @typescript-eslint/no-unnecessary-type-conversion -- The plus turns undefined into NaN.
export const orNaN = (entry: number | undefined): number => +(entry as number);
