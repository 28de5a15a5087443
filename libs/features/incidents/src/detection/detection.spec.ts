import { describe, expect, test } from '@jest/globals';
import { BACKING_OFF, ended, oomKilled, podWith, stamp } from '../../../../../test/support/deaths.js';
import { MINUTE, T0 } from '../../../../../test/support/manual-clock.js';
import { deathsIn } from './pod-deaths.js';
import { classifyDeath } from './classify-death.js';

const event = (reason, message, at = T0 - 1000, rest = {}) => ({
  container: reason === 'Evicted' ? null : 'main',
  source: 'kubelet',
  firstSeenAt: at,
  lastSeenAt: at,
  reason,
  message,
  ...rest,
});

function kindsOf(options, events = []) {
  const verdicts = deathsIn(podWith('web', options)).flatMap((death) => classifyDeath(death, events) ?? []);
  return [...new Map(verdicts.map(({ key, kind }) => [key, kind])).values()];
}

const deleted = { metadata: { deletionTimestamp: stamp(T0) } };
const job = { spec: { restartPolicy: 'Never' } };
const hasProbe = { container: { livenessProbe: {} } };
const disrupted = (reason, message) => ({
  conditions: [{ type: 'DisruptionTarget', status: 'True', reason, message }],
});
const evicted = {
  phase: 'Failed',
  status: { reason: 'Evicted', message: 'Pod ephemeral local storage usage exceeds' },
};
const lost = { terminated: { exitCode: 137, reason: 'ContainerStatusUnknown', finishedAt: null } };
const probeKill = (at) => event('Killing', 'Container main failed liveness probe, will be restarted', at);
const stopping = event('Killing', 'Stopping container main');
const unhealthy = (probe, at, count = 3) => event('Unhealthy', `${probe} probe failed: `, at, { count });
const probedJob = { ...job, ...hasProbe, phase: 'Failed', state: ended(T0, 137) };
const evictedEvent = event('Evicted', 'Usage of EmptyDir volume "scratch" exceeds the limit "1Mi".');
const withSidecar = (state, main) => ({
  state: main,
  spec: { restartPolicy: 'Never', initContainers: [{ name: 'proxy', restartPolicy: 'Always' }] },
  status: { initContainerStatuses: [{ name: 'proxy', state }] },
});

describe('an incident', () => {
  test.each([
    ['an error', { state: ended(T0) }, [], 'CRASH'],
    ['an error before a restart', { state: BACKING_OFF, lastState: ended(T0) }, [], 'CRASH'],
    ["a Job's failure", { ...job, phase: 'Failed', state: ended(T0, 2) }, [], 'CRASH'],
    [
      'a failure to start',
      { state: ended(T0, 128, { reason: 'StartError', startedAt: stamp(0) }) },
      [],
      'CRASH',
    ],
    ['a SIGKILL that nothing explains', { ...hasProbe, lastState: ended(T0, 137) }, [], 'CRASH'],
    ["a sidecar's error while its Job runs", withSidecar(ended(T0), { running: {} }), [], 'CRASH'],
    ['an error from before its pod was deleted', { ...deleted, lastState: ended(T0) }, [], 'CRASH'],
    [
      'an error long after a probe kill',
      { ...hasProbe, state: ended(T0) },
      [probeKill(T0 - 10_000)],
      'CRASH',
    ],
    ['an OOM kill', { ...hasProbe, lastState: oomKilled(T0) }, [probeKill()], 'OOM_KILL'],
    ['an OOM kill while stopping', { ...deleted, state: oomKilled(T0) }, [], 'OOM_KILL'],
    ['a liveness kill', { ...hasProbe, lastState: ended(T0, 137) }, [probeKill()], 'PROBE_FAILURE'],
    [
      'a liveness kill that reads Completed',
      { ...hasProbe, lastState: ended(T0, 0) },
      [probeKill()],
      'PROBE_FAILURE',
    ],
    [
      'a liveness kill whose event was dropped',
      { ...hasProbe, lastState: ended(T0, 143) },
      [probeKill(T0 - 5 * MINUTE)],
      'PROBE_FAILURE',
    ],
    [
      'a SIGKILL right after a probe kept failing, without the event of the kill',
      { state: ended(T0, 137), container: { livenessProbe: {} } },
      [unhealthy('Liveness')],
      'PROBE_FAILURE',
    ],
    [
      'a SIGKILL after one failed probe',
      { state: ended(T0, 137), container: { livenessProbe: {} } },
      [unhealthy('Liveness', T0 - 1000, 1)],
      'CRASH',
    ],
    ["a Job's liveness kill", probedJob, [stopping, unhealthy('Liveness')], 'PROBE_FAILURE'],
    [
      "a Job's startup kill whose last results were dropped",
      probedJob,
      [stopping, unhealthy('Startup', T0 - MINUTE, 25)],
      'PROBE_FAILURE',
    ],
    ["a Job's own error after a failed probe", probedJob, [unhealthy('Liveness')], 'CRASH'],
    ['an eviction with exit 137', { ...evicted, state: ended(T0, 137) }, [], 'EVICTION'],
    [
      'an eviction with a restart that never happened',
      { ...evicted, state: lost, lastState: lost },
      [],
      'EVICTION',
    ],
    [
      'an eviction that reads Succeeded',
      { phase: 'Succeeded', state: ended(T0, 0) },
      [evictedEvent],
      'EVICTION',
    ],
    ['an eviction before the phase changes', { state: ended(T0, 137) }, [evictedEvent], 'EVICTION'],
    [
      "a Job's eviction that reads Succeeded",
      { ...job, phase: 'Succeeded', state: ended(T0, 0), limits: { 'ephemeral-storage': '1Mi' } },
      [evictedEvent],
      'EVICTION',
    ],
    [
      'a node-pressure eviction that reads Succeeded',
      {
        ...job,
        phase: 'Succeeded',
        state: ended(T0, 0),
        status: disrupted('TerminationByKubelet', 'The node was low on resource: memory.'),
      },
      [],
      'EVICTION',
    ],
  ])('%s', (_, options, events, kind) => {
    expect(kindsOf(options, events)).toEqual([kind]);
  });

  test('has the same key in every status that shows it', () => {
    const keysIn = (options) => deathsIn(podWith('web', options)).map(({ key }) => key);
    const [first] = keysIn({ state: ended(T0) });
    expect(keysIn({ state: BACKING_OFF, lastState: ended(T0) })).toEqual([first]);
    const [earlier, later] = keysIn({ state: ended(T0 + MINUTE), lastState: ended(T0) });
    expect([earlier === first, later === first]).toEqual([true, false]);
  });

  test('has a signed exit code on Windows', () => {
    expect(deathsIn(podWith('web', { state: ended(T0, 0xc0000005) }))[0].details.exitCode).toBe(-1073741819);
  });
});

describe('no incident', () => {
  test.each([
    ['a running container', {}, []],
    ['a finished Job', { ...job, phase: 'Succeeded', state: ended(T0, 0) }, []],
    ['a normal exit and a restart', { ...hasProbe, lastState: ended(T0, 0) }, [probeKill(T0 - MINUTE)]],
    ['a rollout', { ...deleted, phase: 'Failed', state: ended(T0, 137) }, []],
    ['an error exit after SIGTERM', { ...deleted, state: ended(T0, 1) }, []],
    ['preemption', { state: ended(T0, 143), status: disrupted('PreemptionByScheduler') }, []],
    ['a drain', { ...deleted, state: ended(T0, 143), status: disrupted('EvictionByEvictionAPI') }, []],
    ["a node's shutdown", { phase: 'Failed', state: ended(T0, 137), status: { reason: 'Terminated' } }, []],
    [
      'a deadline',
      { ...job, phase: 'Failed', state: ended(T0, 137), status: { reason: 'DeadlineExceeded' } },
      [],
    ],
    ["a finished Job's sidecar", withSidecar(ended(T0, 137), ended(T0, 0)), []],
    [
      'a new image in place',
      { lastState: ended(T0, 143) },
      [event('Killing', 'Container main definition changed, will be restarted')],
    ],
    ["a static pod's new manifest", { state: ended(T0, 137) }, [event('Killing', 'Stopping container main')]],
    [
      "a node autoscaler's event",
      { phase: 'Succeeded', state: ended(T0, 0) },
      [event('Evicted', 'Evicted pod', T0, { source: 'karpenter' })],
    ],
    ["a Job's stop long after a slow start", probedJob, [stopping, unhealthy('Startup', T0 - MINUTE)]],
    ["a Job's stop while it is not ready", probedJob, [stopping, unhealthy('Readiness')]],
    [
      "a Job's deletion while its probe fails",
      { ...probedJob, ...deleted },
      [stopping, unhealthy('Liveness')],
    ],
    ['nulls in a status', { status: { containerStatuses: [null, { name: 'main', state: null }] } }, []],
  ])('%s', (_, options, events) => {
    expect(kindsOf(options, events)).toEqual([]);
  });
});
