import { isComparison, type Operation } from '../parsing/tree.js';
import type { Budget } from './budget.js';
import { ABSENT, endOf, type Span } from './rows.js';

type Operator = Operation['operator'];

function apply(operator: Operator, a: number, b: number): number {
  switch (operator) {
    case '*':
      return a * b;
    case '/':
      return a / b;
    case '+':
      return a + b;
    case '-':
      return a - b;
    case '>':
      return a > b ? 1 : 0;
    case '<':
      return a < b ? 1 : 0;
    case '==':
      return a === b ? 1 : 0;
    case '!=':
      return a !== b ? 1 : 0;
    case '>=':
      return a >= b ? 1 : 0;
    case '<=':
      return a <= b ? 1 : 0;
    case '%':
      return a % b;
    case '^':
      // JavaScript gives NaN for these, and Go gives 1.
      return a === 1 || (a === -1 && Math.abs(b) === Infinity) ? 1 : a ** b;
    default:
      return Math.atan2(a, b);
  }
}

/**
 * Applies an operator at each step that both spans have, or gives null if there can be none. A comparison without `bool`
 * keeps the value of the side that `keeps` names.
 */
export function combine(
  { operator, bool }: Pick<Operation, 'operator' | 'bool'>,
  left: Span,
  right: Span,
  budget: Budget,
  keeps: 'left' | 'right' = 'left',
): Span | null {
  const first = Math.max(left.first, right.first);
  const length = Math.min(endOf(left), endOf(right)) - first;
  if (length <= 0) return null;
  const values = budget.allocate(length);
  const filters = !bool && isComparison(operator);
  for (let index = 0; index < length; index++) {
    const a = left.values[first - left.first + index] as number;
    const b = right.values[first - right.first + index] as number;
    if (a === ABSENT || b === ABSENT) values[index] = ABSENT;
    else {
      const result = apply(operator, a, b);
      values[index] = !filters ? result : result === 0 ? ABSENT : keeps === 'left' ? a : b;
    }
  }
  return { first, values };
}
