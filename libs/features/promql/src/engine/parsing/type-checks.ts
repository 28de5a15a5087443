import { PromqlError } from '../errors.js';
import { isComparison, isSetOperator, typeOf } from './tree.js';
import type { Expression, Operation, ValueType } from './tree.js';

interface Signature {
  readonly takes: readonly ValueType[];
  readonly returns?: ValueType;
  /** The last argument may be left out, or also repeated. */
  readonly last?: 'optional' | 'repeated';
}

const [SCALAR, STRING, VECTOR, RANGE] = ['scalar', 'string', 'instant vector', 'range vector'] as const;

function byName(entries: [names: string, Signature][]): ReadonlyMap<string, Signature> {
  return new Map(entries.flatMap(([names, signature]) => names.split(' ').map((name) => [name, signature])));
}

const FUNCTIONS = byName([
  ['abs ceil floor exp sqrt ln log2 log10 sgn deg rad', { takes: [VECTOR] }],
  ['sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh', { takes: [VECTOR] }],
  ['absent sort sort_desc timestamp', { takes: [VECTOR] }],
  ['histogram_avg histogram_count histogram_sum histogram_stddev histogram_stdvar', { takes: [VECTOR] }],
  [
    'minute hour day_of_week day_of_month day_of_year days_in_month month year',
    { takes: [VECTOR], last: 'optional' },
  ],
  ['rate irate increase delta idelta deriv changes resets', { takes: [RANGE] }],
  ['avg_over_time sum_over_time min_over_time max_over_time count_over_time', { takes: [RANGE] }],
  ['stddev_over_time stdvar_over_time first_over_time last_over_time', { takes: [RANGE] }],
  ['absent_over_time present_over_time', { takes: [RANGE] }],
  ['quantile_over_time', { takes: [SCALAR, RANGE] }],
  ['predict_linear', { takes: [RANGE, SCALAR] }],
  ['clamp', { takes: [VECTOR, SCALAR, SCALAR] }],
  ['clamp_min clamp_max', { takes: [VECTOR, SCALAR] }],
  ['round', { takes: [VECTOR, SCALAR], last: 'optional' }],
  ['histogram_quantile', { takes: [SCALAR, VECTOR] }],
  ['histogram_fraction', { takes: [SCALAR, SCALAR, VECTOR] }],
  ['label_replace', { takes: [VECTOR, STRING, STRING, STRING, STRING] }],
  ['label_join', { takes: [VECTOR, STRING, STRING, STRING], last: 'repeated' }],
  ['pi time', { takes: [], returns: SCALAR }],
  ['scalar', { takes: [VECTOR], returns: SCALAR }],
  ['vector', { takes: [SCALAR] }],
  ['sum avg min max count group stddev stdvar', { takes: [VECTOR] }],
  ['topk bottomk quantile', { takes: [SCALAR, VECTOR] }],
  ['count_values', { takes: [STRING, VECTOR] }],
]);

function refuse(message: string): never {
  throw new PromqlError('bad_data', message);
}

export function experimental(feature: string): string {
  return `${feature} is experimental in Prometheus, and is not supported`;
}

/** Checks a call of a function or aggregation that the grammar knows, and gives its type. */
export function checkCall(name: string, args: readonly Expression[]): ValueType {
  const { takes, last, returns = VECTOR } = FUNCTIONS.get(name) ?? refuse(experimental(`function "${name}"`));
  const expectCount = (count: string) =>
    refuse(`expected ${count} argument(s) in call to "${name}", got ${args.length}`);
  if (!last && args.length !== takes.length) expectCount(`${takes.length}`);
  if (args.length < takes.length - 1) expectCount(`at least ${takes.length - 1}`);
  if (last === 'optional' && args.length > takes.length) expectCount(`at most ${takes.length}`);
  args.forEach((arg, index) => {
    const expected = takes[Math.min(index, takes.length - 1)] as ValueType;
    if (typeOf(arg) !== expected) {
      refuse(`expected type ${expected} in call to function "${name}", got ${typeOf(arg)}`);
    }
  });
  return returns;
}

/** Checks a binary operation, and gives its type. */
export function checkOperation(operation: Operation, left: Expression, right: Expression): ValueType {
  const { operator, bool, matching, many, include } = operation;
  const types = [typeOf(left), typeOf(right)];
  const scalars = types.filter((type) => type === SCALAR).length;
  if (types.some((type) => type !== SCALAR && type !== VECTOR)) {
    refuse('binary expression must contain only scalar and instant vector types');
  }
  if (bool && !isComparison(operator)) refuse('bool modifier can only be used on comparison operators');
  if (!bool && isComparison(operator) && scalars === 2) {
    refuse('comparisons between scalars must use BOOL modifier');
  }
  if (scalars > 0 && matching.names.length > 0)
    refuse('vector matching only allowed between instant vectors');
  if (isSetOperator(operator)) {
    if (scalars > 0) refuse(`set operator "${operator}" not allowed in binary scalar expression`);
    if (many) refuse(`no grouping allowed for "${operator}" operation`);
  }
  const repeated = matching.only ? include.find((name) => matching.names.includes(name)) : undefined;
  if (repeated) refuse(`label "${repeated}" must not occur in ON and GROUP clause at once`);
  return scalars === 2 ? SCALAR : VECTOR;
}
