import type { ReactNode } from 'react';
import { pageWording } from '../../api/page-wording.js';
import { Notice } from '../../ui/states.js';
import type { TestResult } from './operations.js';

export function TestNotice({ result: { delivered, failure } }: { result: TestResult }): ReactNode {
  if (delivered) return <Notice tone="good">The test alert was accepted.</Notice>;
  return failure && <Notice tone="bad">The test failed: {pageWording(failure)}</Notice>;
}
