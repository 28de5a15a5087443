import { expect, it } from '@jest/globals';
import { splitAtDifference } from './labels.js';

it.each([
  [
    ['shop/web-7d9f-abcde', 'shop/web-7d9f-abxyz', 'shop/db-0'],
    ['shop/web-7d9f-', 'abcde'],
  ],
  [
    ['web-1/main', 'web-2/main'],
    ['web-', '1/main'],
  ],
  [
    ['averyveryverylongword1', 'averyveryverylongword2'],
    ['averyveryverylongword', '1'],
  ],
  [
    ['shop/web', 'shop/web-canary'],
    ['shop/', 'web'],
  ],
  [
    ['Used', 'Limit'],
    ['', 'Used'],
  ],
  [['alone'], ['', 'alone']],
])('the first of %j is split into %j', (labels, parts) => {
  expect(splitAtDifference(labels[0], labels)).toEqual(parts);
});
