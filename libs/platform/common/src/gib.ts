export const GIB = 2 ** 30;

/**
 * Clouds charge about as much for this many GiB of memory as for one core. It lets CPU and memory be ranked together.
 */
export const GIB_PER_CORE = 8;
