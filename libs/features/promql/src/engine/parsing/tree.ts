import type { Matcher } from '../source.js';

export type ValueType = 'scalar' | 'string' | 'instant vector' | 'range vector';

interface Located {
  /** The offset of the expression in the query. */
  readonly from: number;
}

export interface Timing {
  offsetMs?: number;
  at?: number | 'start' | 'end';
}

export interface Selector extends Located, Timing {
  readonly kind: 'selector';
  readonly matchers: readonly Matcher[];
  /** 0 for an instant selector. */
  rangeMs: number;
}

export interface Subquery extends Located, Timing {
  readonly kind: 'subquery';
  readonly inner: Expression;
  readonly rangeMs: number;
  readonly stepMs: number;
}

export interface Call extends Located {
  readonly kind: 'call';
  readonly name: string;
  readonly args: readonly Expression[];
  readonly type: ValueType;
}

/** `by` and `on` keep only the named labels. `without` and `ignoring` keep all others but the metric name. */
export interface Grouping {
  readonly only: boolean;
  readonly names: readonly string[];
}

export interface Aggregation extends Located {
  readonly kind: 'aggregation';
  readonly name: string;
  readonly grouping: Grouping;
  readonly parameter: Expression | undefined;
  readonly inner: Expression;
}

export type SetOperator = 'and' | 'or' | 'unless';
export type Comparison = '==' | '!=' | '>' | '<' | '>=' | '<=';
export type Arithmetic = '+' | '-' | '*' | '/' | '%' | '^' | 'atan2';

export interface Operation {
  readonly operator: SetOperator | Comparison | Arithmetic;
  readonly bool: boolean;
  readonly matching: Grouping;
  /** The side of `group_left` or `group_right`. */
  readonly many: 'left' | 'right' | null;
  readonly include: readonly string[];
}

export interface Binary extends Located, Operation {
  readonly kind: 'binary';
  readonly left: Expression;
  readonly right: Expression;
  readonly type: ValueType;
}

export type Expression =
  | (Located & { readonly kind: 'number'; readonly value: number })
  | (Located & { readonly kind: 'string'; readonly value: string })
  | Selector
  | Subquery
  | Call
  | Aggregation
  | Binary;

export function typeOf(expression: Expression): ValueType {
  switch (expression.kind) {
    case 'number':
      return 'scalar';
    case 'string':
      return 'string';
    case 'selector':
    case 'subquery':
      return expression.rangeMs > 0 ? 'range vector' : 'instant vector';
    case 'aggregation':
      return 'instant vector';
    default:
      return expression.type;
  }
}

export function operandsOf(expression: Expression): readonly Expression[] {
  switch (expression.kind) {
    case 'subquery':
      return [expression.inner];
    case 'aggregation':
      return expression.parameter ? [expression.parameter, expression.inner] : [expression.inner];
    case 'call':
      return expression.args;
    case 'binary':
      return [expression.left, expression.right];
    default:
      return [];
  }
}

export function isSetOperator(operator: string): operator is SetOperator {
  return operator === 'and' || operator === 'or' || operator === 'unless';
}

export function isComparison(operator: string): operator is Comparison {
  return ['==', '!=', '>', '<', '>=', '<='].includes(operator);
}

export function isGroupedBy({ only, names }: Grouping, name: string): boolean {
  return only ? names.includes(name) : name !== '__name__' && !names.includes(name);
}
