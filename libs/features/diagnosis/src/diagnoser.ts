import { Injectable } from '@nestjs/common';
import { Level } from '#core/processing';
import type { Component } from '#core/query';
import type { Span } from '#core/storage';
import { ChangeKind, Timeline, type Change } from '#features/timeline';
import { MINUTE_MS } from '#platform/config';
import { Finding } from './finding.js';
import { DiagnosisWindow } from './reading/diagnosis-window.js';
import { Suspects, type Suspect } from './reading/suspects.js';
import type { Evidence, Examined } from './scoring/evidence.js';
import { rankFindings, symptomsIn } from './scoring/findings.js';
import { LIMITS, TOPICS, type MetricName } from './scoring/metrics.js';
import { shortagesIn, type Shortage } from './scoring/neighbors.js';

const ALL_METRICS = Object.keys(TOPICS) as MetricName[];
const LIMIT_METRICS = LIMITS.map(({ metric }) => metric);
const DAILY_METRICS = ALL_METRICS.filter((metric) => !LIMIT_METRICS.includes(metric));
/** A workload's pods are on many nodes, and each node takes its own read of each resource. */
const POD_METRICS = ALL_METRICS.filter((metric) => TOPICS[metric] !== 'network');

const { ROLLOUT, SCALE, RESIZE, NODE_REMOVED, NODE_CHANGED, INCIDENT, WARNING_EVENT } = ChangeKind;

/** Reads the evidence for a diagnosis, and has it scored. */
@Injectable()
export class Diagnoser {
  constructor(private readonly timeline: Timeline) {}

  /** Returns the findings, with the most likely cause first. */
  async diagnose(subject: Component, wanted: Span): Promise<Finding[]> {
    const { history, stored } = subject;
    const range = { start: wanted.start, end: Math.min(wanted.end, history.now + 1) };
    if (range.start >= range.end) return [];
    const window = await DiagnosisWindow.around(history, range);
    const suspects = new Suspects(window);

    const [examined, coverage, changes] = await Promise.all([
      suspects
        .of(stored)
        .then((all) => Promise.all(all.map((suspect) => examine(window, suspect, subject.level)))),
      window.coverage(),
      this.changesAround(subject, window),
    ]);
    const evidence: Evidence = { axis: window.axis, subject: stored, examined, coverage, changes };
    const symptoms = symptomsIn(evidence);

    const withPods = async (shortage: Shortage) => {
      const pods = await suspects.list({ level: Level.POD, node: shortage.node }, window.span);
      const read = pods.map(async (component) => ({
        component,
        series: await window.read(component, shortage.metrics),
      }));
      return { ...shortage, pods: await Promise.all(read) };
    };
    const shortages = shortagesIn(symptoms, history.cluster.visibleNamespaces === null);
    const scored = rankFindings(evidence, symptoms, await Promise.all(shortages.map(withPods)));
    return scored.map((each) => new Finding(subject, range, each));
  }

  /** Each group has its own limit, so that a flood of Warning events cannot hide a rollout. */
  private async changesAround(subject: Component, { span, range }: DiagnosisWindow): Promise<Change[]> {
    const recent = { start: range.start - 5 * MINUTE_MS, end: range.end };
    const groups = await Promise.all([
      this.timeline.around(subject, span, { kinds: [ROLLOUT, SCALE, RESIZE, NODE_REMOVED, NODE_CHANGED] }),
      this.timeline.around(subject, recent, { kinds: [INCIDENT] }),
      this.timeline.around(subject, span, { kinds: [WARNING_EVENT] }),
    ]);
    return groups.flat();
  }
}

async function examine(
  window: DiagnosisWindow,
  { component, role }: Suspect,
  level: Level,
): Promise<Examined> {
  const isOneOfManyPods = role === 'part' && level === Level.WORKLOAD;
  const metrics = role === 'node' ? LIMIT_METRICS : isOneOfManyPods ? POD_METRICS : ALL_METRICS;
  const [series, dayBefore] = await Promise.all([
    window.read(component, metrics),
    role === 'self' || role === 'workload' ? window.readDayBefore(component, DAILY_METRICS) : undefined,
  ]);
  return { component, role, series, dayBefore };
}
