import { limitKeyOf, type Caller } from '../caller.js';
import { BudgetPools } from './budget-pools.js';
import { RequestWork } from './request-work.js';

/** Keeps all of a replica's requests within shared limits. Each request uses it through its own `RequestWork`. */
export class RequestBudget extends BudgetPools {
  /** Starts the deadline of a request. The caller must `admit` it before it runs, and `end` it afterwards. */
  open(caller: Pick<Caller, 'keyId' | 'person'>): RequestWork {
    return new RequestWork(this, limitKeyOf(caller));
  }
}
