import { PromqlError } from '../errors.js';
import { createMatcher, MAX_REGEX_SIZE, regexSize } from '../matchers.js';
import type { Matcher, MatchOperator } from '../source.js';
import { parseNumber, parseString } from './literals.js';
import { parseError, readSyntax, type Syntax } from './syntax.js';
import { typeOf, type Expression, type Operation } from './tree.js';
import { checkCall, checkOperation, experimental } from './type-checks.js';

const DEFAULT_SUBQUERY_STEP_MS = 60_000;
/** The longest duration that Prometheus accepts, which is 292 years. */
const MAX_DURATION_MS = 2 ** 63 / 1e6;
const MAX_TIME_MS = 8.64e15;

/** From the loosest to the tightest. */
const PRECEDENCE: readonly (readonly Operation['operator'][])[] = [
  ['or'],
  ['and', 'unless'],
  ['==', '!=', '>', '<', '>=', '<='],
  ['+', '-'],
  ['*', '/', '%', 'atan2'],
  ['^'],
];
const POWER = PRECEDENCE.length - 1;
const SUFFIXES = new Set(['MatrixSelector', 'SubqueryExpr', 'OffsetExpr', 'StepInvariantExpr']);
const PLAIN = { bool: false, matching: { only: false, names: [] }, many: null, include: [] } as const;

interface Token {
  readonly role: 'sign' | 'operand' | 'suffix' | 'operator';
  readonly node: Syntax;
}

const child = (node: Syntax, index: number) => node.children.at(index) as Syntax;
const find = (node: Syntax | undefined, name: string) => node?.children.find((each) => each.name === name);
const unsigned = (node: Syntax) => parseNumber(node.text.replace(/#.*|^[-+]|\s/g, ''));

/**
 * Lists an expression's operators and operands in order. The grammar is made for editors, and does not bind signs and
 * suffixes as Prometheus does, for example in `-2 ^ 2` and `a + b offset 1h`.
 */
function flatten(node: Syntax, tokens: Token[] = []): Token[] {
  if (node.name === 'BinaryExpr') {
    flatten(child(node, 0), tokens).push({ role: 'operator', node });
    flatten(child(node, -1), tokens);
  } else if (node.name === 'UnaryExpr') {
    tokens.push({ role: 'sign', node });
    flatten(child(node, -1), tokens);
  } else if (SUFFIXES.has(node.name)) {
    flatten(child(node, 0), tokens).push({ role: 'suffix', node });
  } else {
    if (node.name === 'NumberDurationLiteral' && node.text.startsWith('-'))
      tokens.push({ role: 'sign', node });
    tokens.push({ role: 'operand', node });
  }
  return tokens;
}

class Parser {
  private regexSize = 0;

  constructor(private readonly query: string) {}

  expression(node: Syntax): Expression {
    return this.operations(flatten(node).reverse(), 0);
  }

  /** Takes tokens from the end of the list, while their operators have at least the given precedence. */
  private operations(tokens: Token[], minPrecedence: number): Expression {
    let left = this.signed(tokens);
    for (let next = tokens.at(-1); next; next = tokens.at(-1)) {
      const symbol = child(next.node, 1);
      const operator = PRECEDENCE.flat().find((each) => each === symbol.text.toLowerCase());
      if (!operator) this.fail(symbol, experimental(`operator "${symbol.text}"`));
      const precedence = PRECEDENCE.findIndex((level) => level.includes(operator));
      if (precedence < minPrecedence) break;
      tokens.pop();
      const operation = { operator, ...this.modifiers(next.node) };
      const right = this.operations(tokens, Math.min(precedence + 1, POWER));
      const type = this.at(symbol, () => checkOperation(operation, left, right));
      left = { kind: 'binary', from: left.from, ...operation, left, right, type };
    }
    return left;
  }

  private signed(tokens: Token[]): Expression {
    const { role, node } = tokens.pop() as Token;
    const { from } = node;
    if (role === 'sign') {
      const left = this.operations(tokens, POWER);
      const type = typeOf(left);
      if (type !== 'scalar' && type !== 'instant vector') {
        this.fail(
          node,
          `unary expression only allowed on expressions of type scalar or instant vector, got ${type}`,
        );
      }
      if (node.text.startsWith('+')) return left;
      if (left.kind === 'number') return { ...left, from, value: -left.value };
      const right = { kind: 'number', from, value: -1 } as const;
      return { kind: 'binary', from, operator: '*', ...PLAIN, left, right, type };
    }
    let operand = this.operand(node);
    let inParentheses = node.name === 'ParenExpr';
    while (tokens.at(-1)?.role === 'suffix') {
      operand = this.suffixed(operand, (tokens.pop() as Token).node, inParentheses);
      inParentheses = false;
    }
    return operand;
  }

  private modifiers(node: Syntax): Omit<Operation, 'operator'> {
    const fill = find(node, 'FillModifier');
    if (fill) this.fail(fill, experimental('the fill modifier'));
    const clause = find(node, 'MatchingModifierClause');
    return {
      bool: !!find(node, 'BoolModifier'),
      matching: { only: !!find(clause, 'On'), names: this.labelNames(clause?.children[1]) },
      many: find(clause, 'GroupLeft') ? 'left' : find(clause, 'GroupRight') ? 'right' : null,
      include: this.labelNames(clause?.children[3]),
    };
  }

  private operand(node: Syntax): Expression {
    const { from } = node;
    const args = () => find(node, 'FunctionCallBody')?.children.map((arg) => this.expression(arg)) ?? [];
    switch (node.name) {
      case 'NumberDurationLiteral':
        return { kind: 'number', from, value: unsigned(node) };
      case 'StringLiteral':
        return { kind: 'string', from, value: this.string(node) };
      case 'ParenExpr':
        return this.expression(child(node, 0));
      case 'VectorSelector':
        return { kind: 'selector', from, matchers: this.matchers(node), rangeMs: 0 };
      case 'FunctionCall': {
        const call = { kind: 'call', from, name: child(node, 0).text, args: args() } as const;
        return { ...call, type: this.at(node, () => checkCall(call.name, call.args)) };
      }
      case 'AggregateExpr': {
        const name = child(node, 0).text.toLowerCase();
        const operands = args();
        this.at(node, () => checkCall(name, operands));
        const modifier = find(node, 'AggregateModifier');
        const grouping = { only: !find(modifier, 'Without'), names: this.labelNames(modifier?.children[1]) };
        const inner = operands.pop() as Expression;
        return { kind: 'aggregation', from, name, grouping, inner, parameter: operands[0] };
      }
      default:
        return this.fail(node, experimental(`the ${child(node, -1).text} modifier`));
    }
  }

  private suffixed(operand: Expression, node: Syntax, inParentheses: boolean): Expression {
    const last = child(node, -1);
    if (node.name === 'SubqueryExpr') {
      const type = typeOf(operand);
      if (type !== 'instant vector')
        this.fail(last, `subquery is only allowed on instant vector, got ${type} instead`);
      const [rangeMs = 0, stepMs = DEFAULT_SUBQUERY_STEP_MS] = node.children
        .slice(1)
        .map((each) => this.window(each));
      return { kind: 'subquery', from: operand.from, inner: operand, rangeMs, stepMs };
    }
    if (node.name === 'MatrixSelector') {
      if (inParentheses || operand.kind !== 'selector' || operand.rangeMs > 0) {
        this.fail(last, 'ranges only allowed for vector selectors');
      }
      if (operand.offsetMs !== undefined) this.fail(last, 'no offset modifiers allowed before range');
      if (operand.at !== undefined) this.fail(last, 'no @ modifiers allowed before range');
      return { ...operand, rangeMs: this.window(last) };
    }
    const modifier = node.name === 'OffsetExpr' ? 'offset' : '@';
    if (inParentheses || (operand.kind !== 'selector' && operand.kind !== 'subquery')) {
      const allowed = 'an instant vector selector or range vector selector or a subquery';
      this.fail(last, `${modifier} modifier must be preceded by ${allowed}`);
    }
    if ((modifier === '@' ? operand.at : operand.offsetMs) !== undefined) {
      this.fail(last, `${modifier} may not be set multiple times`);
    }
    if (modifier === 'offset') return { ...operand, offsetMs: this.duration(last) };
    if (last.name === 'AtModifierPreprocessors')
      return { ...operand, at: find(last, 'AtStart') ? 'start' : 'end' };
    const at = Math.round(unsigned(last) * (last.text.startsWith('-') ? -1000 : 1000));
    if (!(Math.abs(at) <= MAX_TIME_MS)) this.fail(last, 'timestamp out of bounds for @ modifier');
    return { ...operand, at };
  }

  private window(node: Syntax): number {
    const durationMs = this.duration(node);
    return durationMs > 0 ? durationMs : this.fail(node, 'duration must be greater than 0');
  }

  private duration(node: Syntax): number {
    const [first, second, third] = node.children;
    if (first?.name === 'UnaryOp' && second) return this.duration(second) * (first.text === '-' ? -1 : 1);
    if (third || (first && !/^(Number)?Duration(Expr|Literal)/.test(first.name))) {
      this.fail(node, experimental('arithmetic in a duration'));
    }
    const durationMs = first ? this.duration(first) : Math.round(unsigned(node) * 1000);
    return Math.abs(durationMs) <= MAX_DURATION_MS ? durationMs : this.fail(node, 'duration out of range');
  }

  private matchers(node: Syntax): Matcher[] {
    const matchers = (find(node, 'LabelMatchers')?.children ?? []).map((each) => this.matcher(each));
    const name = find(node, 'Identifier')?.text;
    if (name !== undefined) {
      if (matchers.some((matcher) => matcher.name === '__name__')) {
        this.fail(node, `metric name must not be set twice: "${name}"`);
      }
      matchers.unshift(createMatcher('__name__', '=', name));
    }
    if (matchers.every((matcher) => matcher.matches(''))) {
      this.fail(node, 'vector selector must contain at least one non-empty matcher');
    }
    return matchers;
  }

  private matcher(node: Syntax): Matcher {
    if (node.name === 'QuotedLabelName') return createMatcher('__name__', '=', this.string(node));
    const name = this.labelName(child(node, 0));
    const value = this.string(child(node, 2));
    const matcher = this.at(node, () => createMatcher(name, child(node, 1).text as MatchOperator, value));
    if (!matcher.literals) this.regexSize += regexSize(value);
    if (this.regexSize > 2 * MAX_REGEX_SIZE) this.fail(node, "the query's regular expressions are too large");
    return matcher;
  }

  private labelNames(node: Syntax | undefined): string[] {
    return [...new Set(node?.children.map((each) => this.labelName(each)))];
  }

  private labelName(node: Syntax): string {
    return node.name === 'LabelName' ? node.text : this.string(node);
  }

  private string(node: Syntax): string {
    return this.at(node, () => parseString(node.text));
  }

  /** Gives the node's position to any error of the check. */
  private at<Result>(node: Syntax, check: () => Result): Result {
    try {
      return check();
    } catch (error) {
      if (error instanceof PromqlError) this.fail(node, error.message);
      throw error;
    }
  }

  private fail(node: Syntax, message: string): never {
    throw parseError(this.query, node.from, message);
  }
}

export function parse(query: string): Expression {
  return new Parser(query).expression(readSyntax(query));
}

/** Reads a plain series selector, such as the HTTP API's `match[]`. */
export function parseSelector(text: string): Matcher[] {
  const syntax = readSyntax(text);
  const expression = syntax.name === 'VectorSelector' ? new Parser(text).expression(syntax) : null;
  if (expression?.kind !== 'selector') throw parseError(text, 0, 'expected a series selector');
  return [...expression.matchers];
}
