import { describe, expect, test } from '@jest/globals';
import { summarizePod } from '#platform/kubernetes';
import { pendingReason } from './pending-reason.js';

const running = (rest = {}) => ({ state: { running: {} }, ready: true, started: true, ...rest });
const waiting = (reason, rest = {}) => ({ state: { waiting: { reason } }, ready: false, ...rest });
const ended = (exitCode, reason, rest = {}) => ({
  state: { terminated: { exitCode, reason } },
  ready: false,
  ...rest,
});
const sidecar = (status) => ({ ...status, restartPolicy: 'Always' });
const done = ended(0, 'Completed');
const holding = (type) => [{ type, status: 'True' }];

function podWith({ init = [], main = [running()], deleted = false, nodeName = 'a', ...status }) {
  const named = (prefix, list) => list.map((item, index) => ({ name: prefix + index, ...item }));
  const [initContainers, containers] = [named('i', init), named('c', main)];
  return {
    metadata: { deletionTimestamp: deleted ? '2026-01-01T00:00:00Z' : undefined },
    spec: { nodeName, initContainers, containers },
    status: {
      phase: 'Running',
      initContainerStatuses: initContainers,
      containerStatuses: containers,
      ...status,
    },
  };
}

describe('READY, STATUS and RESTARTS, as kubectl prints them', () => {
  const starting = { phase: 'Pending', main: [waiting('PodInitializing')] };
  const gated = [{ type: 'PodScheduled', status: 'False', reason: 'SchedulingGated' }];

  test.each([
    ['1/1 Running 0', {}],
    ['0/1 Running 0', { main: [running({ ready: false })] }],
    ['0/1 Pending 0', { phase: 'Pending', containerStatuses: [] }],
    ['0/1 SchedulingGated 0', { phase: 'Pending', containerStatuses: [], conditions: gated }],
    ['0/1 Evicted 0', { phase: 'Failed', reason: 'Evicted', containerStatuses: [] }],
    ['0/1 Error 0', { phase: 'Failed', reason: 'Evicted', main: [ended(137, 'Error')] }],
    [
      '1/2 CrashLoopBackOff 5',
      { main: [running({ restartCount: 1 }), waiting('CrashLoopBackOff', { restartCount: 4 })] },
    ],
    ['0/2 OOMKilled 0', { main: [ended(137, 'OOMKilled'), waiting('ErrImagePull')] }],
    ['0/1 ExitCode:3 0', { main: [ended(3)] }],
    ['0/1 Signal:9 0', { main: [{ state: { terminated: { exitCode: 137, signal: 9 } } }] }],
    ['0/1 Completed 0', { phase: 'Succeeded', main: [done] }],
    ['1/2 NotReady 0', { main: [done, running()] }],
    ['1/2 Running 0', { main: [done, running()], conditions: holding('Ready') }],
    ['0/2 Error 0', { phase: 'Failed', main: [done, ended(1, 'Error')] }],
    ['0/2 OOMKilled 0', { phase: 'Failed', main: [done, ended(137, 'OOMKilled')] }],
    ['0/2 OOMKilled 0', { phase: 'Failed', main: [ended(137, 'OOMKilled'), done] }],
    ['0/3 Error 0', { phase: 'Failed', main: [done, ended(1, 'Error'), ended(137, 'OOMKilled')] }],
    ['0/2 ExitCode:3 0', { phase: 'Failed', main: [done, ended(3)] }],
    ['0/2 OOMKilled 0', { deleted: true, phase: 'Failed', main: [done, ended(137, 'OOMKilled')] }],
    ['1/3 Error 0', { main: [done, running(), ended(1, 'Error')] }],
    ['1/3 Running 0', { main: [done, running(), ended(1, 'Error')], conditions: holding('Ready') }],
    ['0/3 Error 0', { main: [done, waiting('CrashLoopBackOff'), ended(1, 'Error')] }],
    // Only the exit code of a main container counts as a failure.
    ['0/2 Completed 0', { phase: 'Succeeded', main: [done, ended(0, 'OOMKilled')] }],
    ['0/2 Completed 0', { main: [done, waiting('CrashLoopBackOff')] }],
    ['0/1 Init:1/3 0', { ...starting, init: [done, running(), waiting('PodInitializing')] }],
    ['0/1 Init:0/1 0', { ...starting, init: [waiting('PodInitializing')] }],
    ['0/1 Init:ExitCode:2 0', { ...starting, init: [ended(2)] }],
    [
      '0/1 Init:CrashLoopBackOff 3',
      {
        ...starting,
        init: [waiting('CrashLoopBackOff', { restartCount: 3 }), waiting('', { restartCount: 9 })],
      },
    ],
    ['1/2 Init:1/2 0', { ...starting, init: [sidecar(running()), running()] }],
    ['2/2 Running 2', { init: [{ ...done, restartCount: 7 }, sidecar(running({ restartCount: 2 }))] }],
    [
      '1/2 Init:CrashLoopBackOff 4',
      {
        init: [sidecar(waiting('CrashLoopBackOff', { restartCount: 4 }))],
        conditions: holding('Initialized'),
      },
    ],
    ['1/1 Terminating 0', { deleted: true }],
    ['1/1 Unknown 0', { deleted: true, reason: 'NodeLost' }],
    ['0/1 Completed 0', { deleted: true, phase: 'Succeeded', main: [done] }],
  ])('%s (case %#)', (expected, options) => {
    const { ready, total, status, restarts } = summarizePod(podWith(options));
    expect(`${ready}/${total} ${status} ${restarts}`).toBe(expected);
  });
});

describe('why a pod is Pending', () => {
  const refused = {
    type: 'PodScheduled',
    status: 'False',
    reason: 'Unschedulable',
    message: 'Insufficient cpu.',
  };
  const incomplete = {
    type: 'Initialized',
    status: 'False',
    reason: 'ContainersNotInitialized',
    message: '[i0]',
  };
  const main = [waiting('PodInitializing')];

  test.each([
    ['Unschedulable: Insufficient cpu.', { nodeName: '', conditions: [refused] }],
    ['No scheduler has placed it yet.', { nodeName: '' }],
    ['Container c1: ImagePullBackOff', { main: [running(), waiting('ImagePullBackOff')] }],
    ['Container i0 exited with code 2.', { init: [ended(2, 'Error')], main }],
    ['ContainersNotInitialized: [i0]', { init: [running()], main, conditions: [incomplete] }],
    ['Its node has not started it yet.', { containerStatuses: [] }],
    [null, { phase: 'Running', main: [waiting('CrashLoopBackOff')] }],
  ])('%s', (expected, options) => {
    expect(pendingReason(podWith({ phase: 'Pending', ...options }))).toBe(expected);
  });
});
