import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { labelKeyProblem, labelValueProblem } from '#platform/common';
import { parseLabelSelector, SelectorError } from './parse-selector.js';
import { formatLabelSelector, matchesSelector } from './selector.js';

const seeded = { seed: 7, numRuns: 1000 };
const matches = (text, labels) => matchesSelector(parseLabelSelector(text), labels);

describe('parseLabelSelector', () => {
  it.each([
    ['a=b', 'a', 'in', ['b']],
    [' a == b ', 'a', 'in', ['b']],
    ['a!=b', 'a', 'notin', ['b']],
    ['a=', 'a', 'in', ['']],
    ['example.com/a in(b, c,b)', 'example.com/a', 'in', ['b', 'c']],
    ['a notin (b,)', 'a', 'notin', ['b', '']],
    ['a in ()', 'a', 'in', ['']],
    ['in in (notin)', 'in', 'in', ['notin']],
    ['a', 'a', 'exists', []],
    ['! a', 'a', 'absent', []],
    ['a>007', 'a', 'gt', ['007']],
    ['a < 3', 'a', 'lt', ['3']],
  ])('reads "%s"', (text, key, operator, values) => {
    expect(parseLabelSelector(text)).toEqual([{ key, operator, values }]);
  });

  it.each([
    ['a,', 'Expected a label key after ",", but the selector ends there.'],
    [',a', 'Expected a label key at the start, but found ",".'],
    ['!a=b', 'a comma or the end'],
    ['a b', 'found "b"'],
    ['a===b', 'found "="'],
    ['a in b', 'Expected "("'],
    ['a in (b c)', 'Expected "," or ")"'],
    ['a in (b', 'the selector ends there'],
    ['a>-1', 'a whole number'],
    ['a>1.5', 'a whole number'],
    ['a>9223372036854775808', 'a whole number'],
    ['app:web', `"app:web" is not valid. A label key's name`],
    ['a="b"', 'A label value must'],
    ['a,'.repeat(2048) + 'a', 'at most 4096 characters'],
  ])('refuses bad text and names the cause (%#)', (text, cause) => {
    expect(() => parseLabelSelector(text)).toThrow(SelectorError);
    expect(() => parseLabelSelector(text)).toThrow(cause);
  });

  it('reads back what formatLabelSelector writes', () => {
    const key = fc.constantFrom('a', 'in', 'notin', 'x.io/b_c');
    const requirement = (operators, values) =>
      fc.record({ key, operator: fc.constantFrom(...operators), values });
    const selector = fc.array(
      fc.oneof(
        requirement(['in', 'notin'], fc.subarray(['', '1', 'b', 'in'], { minLength: 1 })),
        requirement(['exists', 'absent'], fc.constant([])),
        requirement(['gt', 'lt'], fc.tuple(fc.nat().map(String))),
      ),
    );
    fc.assert(
      fc.property(selector, (given) => {
        expect(parseLabelSelector(formatLabelSelector(given))).toEqual(given);
      }),
      seeded,
    );
  });
});

describe('matchesSelector', () => {
  it.each([
    ['', true],
    [' ', true],
    ['app=web,size>9,size<11,!canary,blank=', true],
    ['app=web,canary', false],
    ['app in (db,web)', true],
    ['app notin (db,web)', false],
    ['canary!=yes', true],
    ['canary=', false],
    ['size>10', false],
    ['size<10', false],
    ['app<1', false],
    ['blank<1', false],
    ['huge>9007199254740992', true],
  ])('finds "%s" to be %s', (text, expected) => {
    expect(matches(text, { app: 'web', size: '10', blank: '', huge: '9007199254740993' })).toBe(expected);
  });

  it('does not take inherited properties for labels', () => {
    expect(matches('constructor', {})).toBe(false);
    expect(matches('!toString', {})).toBe(true);
    expect(matches('constructor=x', { constructor: 'x' })).toBe(true);
  });

  it('takes missing labels as none', () => {
    expect([matches('!a', undefined), matches('a', null)]).toEqual([true, false]);
  });
});

describe('label keys and values', () => {
  it.each(['a', 'A_b.c-1', 'app.kubernetes.io/name', `${'p'.repeat(253)}/${'n'.repeat(63)}`])(
    'accepts a valid key (%#)',
    (key) => expect(labelKeyProblem(key)).toBeNull(),
  );

  it.each([
    '',
    '/a',
    'a/',
    'a/b/c',
    'A.io/b',
    'a..io/b',
    '-a',
    'a_',
    'é',
    'a\n',
    'n'.repeat(64),
    `${'p'.repeat(254)}/a`,
  ])('refuses an invalid key (%#)', (key) => expect(labelKeyProblem(key)).toContain('label key'));

  it('accepts an empty value, and refuses a long one or one with a slash', () => {
    expect(['', 'v'.repeat(63)].map(labelValueProblem)).toEqual([null, null]);
    expect(labelValueProblem('v'.repeat(64))).toContain('63');
    expect(labelValueProblem('a/b')).toContain('must consist of');
  });
});
