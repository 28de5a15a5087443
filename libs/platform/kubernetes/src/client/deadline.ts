import { setMaxListeners } from 'node:events';
import { KubeError } from './kube-error.js';

/**
 * A signal that aborts after a timeout, or when any parent signal does. The caller must release it. On Node 20,
 * AbortSignal.timeout can be garbage collected before it fires, and AbortSignal.any leaks memory in its parents.
 */
export class Deadline {
  private controller: AbortController | undefined;
  private readonly timer: NodeJS.Timeout;
  private readonly endsAt: number;
  private readonly parents: AbortSignal[];
  /** The reason for the abort, or null if there has been none. */
  error: KubeError | null = null;
  /** Called on abort. It costs far less than a listener on `signal`, which most requests then never create. */
  onAbort: ((error: KubeError) => void) | undefined;

  constructor(
    timeoutMs: number,
    timeoutMessage: string | (() => string),
    ...parents: (AbortSignal | undefined)[]
  ) {
    this.endsAt = performance.now() + timeoutMs;
    this.timer = setTimeout(() => {
      this.abort(
        new KubeError('timeout', typeof timeoutMessage === 'string' ? timeoutMessage : timeoutMessage()),
      );
    }, timeoutMs);
    this.parents = parents.filter((parent) => parent !== undefined);
    for (const parent of this.parents) {
      // One signal serves every request of a round, so Node would warn of a listener leak.
      setMaxListeners(0, parent);
      parent.addEventListener('abort', this.cancel);
      if (parent.aborted) this.cancel();
    }
  }

  get signal(): AbortSignal {
    this.controller ??= new AbortController();
    if (this.error) this.controller.abort(this.error);
    return this.controller.signal;
  }

  get remainingMs(): number {
    return this.endsAt - performance.now();
  }

  /** Cancels the timeout, so that only a parent signal can abort it. */
  stopClock(): void {
    clearTimeout(this.timer);
  }

  release(): void {
    this.stopClock();
    for (const parent of this.parents) parent.removeEventListener('abort', this.cancel);
  }

  private abort(error: KubeError): void {
    if (this.error) return;
    this.error = error;
    this.controller?.abort(error);
    this.onAbort?.(error);
  }

  private readonly cancel = (): void => {
    this.abort(new KubeError('aborted', 'The request was canceled.'));
  };
}
