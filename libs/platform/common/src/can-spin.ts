/**
 * Whether a spinner can be drawn. A terminal with no size, as `docker run -t` and `script` can give, reports zero
 * columns, and ora would then clear an infinite number of lines.
 */
export const canSpin = ({ isTTY, columns }: { isTTY?: boolean; columns?: number }): boolean =>
  isTTY === true && columns !== 0;
