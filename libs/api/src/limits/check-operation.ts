import type { ApiError } from '../api-error.js';
import { costOf, type Operation } from './cost.js';
import { inDigits, QUERY_LIMITS, refusal } from './query-limits.js';

/** Level by level, since recursion is what a deep value would break. */
function refusalOfVariables(variables: object): ApiError | null {
  let values = 0;
  for (let level = [variables], nesting = 0; level.length > 0; nesting++) {
    if (nesting > QUERY_LIMITS.nesting) return refusal('nesting');
    const next: object[] = [];
    for (const holder of level) {
      for (const value of Object.values(holder) as unknown[]) {
        if (++values > QUERY_LIMITS.values) return refusal('values');
        if (typeof value === 'object' && value !== null) next.push(value);
      }
    }
    level = next;
  }
  return null;
}

/** Why a valid operation may not run with these variables, or null if it may. */
export function refusalOfOperation(operation: Operation): ApiError | null {
  const ofVariables = operation.variables && refusalOfVariables(operation.variables);
  if (ofVariables) return ofVariables;
  const cost = costOf(operation);
  return cost > QUERY_LIMITS.cost ? refusal('cost', `This one costs ${inDigits(cost)}.`) : null;
}
