import { isGroupedBy, operandsOf, typeOf, type Expression } from '../parsing/tree.js';
import type { Matcher } from '../source.js';

/** More would narrow a selection little, and a long chain of joins would take quadratic time. */
const MAX_SHARED = 8;

const holdsSeries = (expression: Expression) => typeOf(expression).endsWith('vector');

/** Says whether each series of the result has the label's value of the series that it was computed from. */
function passesOn(expression: Expression, label: string): boolean {
  if (label === '__name__' || !holdsSeries(expression)) return false;
  switch (expression.kind) {
    case 'aggregation':
      return expression.name !== 'count_values' && isGroupedBy(expression.grouping, label);
    case 'binary':
      return !operandsOf(expression).every(holdsSeries) || isGroupedBy(expression.matching, label);
    case 'call': {
      const { name, args } = expression;
      if (name.startsWith('label_')) return args[1]?.kind === 'string' && args[1].value !== label;
      return !name.startsWith('absent') && !(name.startsWith('histogram_') && label === 'le');
    }
    default:
      return true;
  }
}

function passedOn(expression: Expression, matchers: readonly Matcher[]): Matcher[] {
  return [...new Set(matchers)].filter(({ name }) => passesOn(expression, name)).slice(0, MAX_SHARED);
}

/** Finds the equality matchers that a join's other side must also meet for a series to affect the result. */
export class SharedMatchers {
  private readonly known = new Map<Expression, readonly Matcher[]>();

  /** Gives the matchers to apply to an operand, given those that are applied to the expression. */
  forOperand(expression: Expression, operand: Expression, applied: readonly Matcher[]): Matcher[] {
    let matchers = applied;
    if (expression.kind === 'binary' && expression.operator !== 'or') {
      const { left, right, operator } = expression;
      if (operand === right) matchers = [...applied, ...this.metBy(left)];
      else if (operator !== 'unless') matchers = [...applied, ...this.metBy(right)];
    }
    return passedOn(expression, matchers);
  }

  /** Gives equality matchers that every series of the result meets. */
  private metBy(expression: Expression): readonly Matcher[] {
    let matchers = this.known.get(expression);
    if (matchers) return matchers;
    if (expression.kind === 'selector') {
      matchers = expression.matchers.filter(({ operator, literals }) => literals && operator.startsWith('='));
    } else if (expression.kind === 'binary' && expression.operator === 'or') matchers = [];
    else if (expression.kind === 'binary' && expression.operator === 'unless')
      matchers = this.metBy(expression.left);
    else matchers = operandsOf(expression).flatMap((operand) => this.metBy(operand));
    matchers = passedOn(expression, matchers);
    this.known.set(expression, matchers);
    return matchers;
  }
}
