import type { Link } from './owner-chain.js';

/** Under a custom owner, the built-in controller whose replica the pod is. Null where there is none. */
export function roleOf(chain: readonly Link[]): string | null {
  const controller = chain.at(-1)?.entry === 'unwatched' ? chain.at(-2) : undefined;
  return controller ? `${controller.kind}/${controller.name}` : null;
}
