import { describe, expect, it } from '@jest/globals';
import { keyInLink, keyInPastedText } from './key-text.js';

describe('keyInLink', () => {
  it.each([
    ['#key=a%2Bb%26c%23%25', 'a+b&c#%'],
    ['#key=a+b/c==', 'a+b/c=='],
    ['#key=100%zz', '100%zz'],
    ['#other', null],
    ['', null],
  ])('reads %j as %j', (fragment, key) => {
    expect(keyInLink(fragment)).toBe(key);
  });
});

describe('keyInPastedText', () => {
  it.each([
    '  a+b=  \r\n',
    'a+\n  b=',
    'Bearer a+b=',
    ' authorization: bearer  a+b=',
    'http://127.0.0.1:4000/playground#key=a%2Bb%3D',
  ])('finds the key in %j', (text) => {
    expect(keyInPastedText(text)).toBe('a+b=');
  });

  it.each(['Bearer-of-news', 'a%2Bb', 'a#key=b'])('leaves the key %j as it is', (key) => {
    expect(keyInPastedText(key)).toBe(key);
  });
});
