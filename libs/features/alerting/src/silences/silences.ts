import { Injectable } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import { memoize } from 'es-toolkit';
import { LessThan, MoreThan, Repository, type EntityManager } from 'typeorm';
import { ClusterRegistry } from '#core/clusters';
import type { ComponentInfo } from '#core/processing';
import { toComponentMatch } from '#core/query';
import { matchesComponent, OwnsClusterData, type ClusterDataOwner, type ComponentMatch } from '#core/storage';
import {
  normalizeFilter,
  checkQuota,
  confine,
  confinedNamespaces,
  forgetClusterIn,
  manages,
  seesWhole,
  type LabeledCluster,
} from '#features/notifications';
import { InputErrors, parseId, seesNamespace, UserErrorCode, type Rights } from '#platform/api';
import { Clock, DAY_MS } from '#platform/config';
import { labeledSubjectsOf, type LabeledAlert } from '../alerts/alert-labels.js';
import { subjectsOf } from '../alerts/shared-filesystem.js';
import { normalizeNote } from '../note.js';
import { AlertRule } from '../rules/rule.js';
import { Silence, type SilenceDeletePayload, type SilenceInput, type SilencePayload } from './silence.js';

const MAX_SILENCES = 1000;
const MAX_SILENCES_OF_OPERATOR = 200;
const MAX_LENGTH_MS = 366 * DAY_MS;

type Silenceable = LabeledAlert & { ruleId: number; clusterId: number };

export type SilenceConditions = Pick<Silence, 'ruleId' | 'clusterId' | 'filter' | 'scope'>;

type Matcher<Result> = (alert: Silenceable, cluster: LabeledCluster) => Result;

/** Returns a function that says whether an alert matches a silence's conditions. */
export function matcherOf({ ruleId, clusterId, filter, scope }: SilenceConditions): Matcher<boolean> {
  const match = toComponentMatch(filter);
  const namespacesIn = memoize((cluster: LabeledCluster) => confinedNamespaces(scope, cluster));
  // An operator cannot mute a shared filesystem that also has PVCs of others.
  const isInScope: Matcher<boolean> = (alert, cluster) =>
    subjectsOf(alert).every(({ namespace }) =>
      seesNamespace({ namespaces: namespacesIn(cluster) }, namespace),
    );
  return (alert, cluster) =>
    (ruleId ?? alert.ruleId) === alert.ruleId &&
    (clusterId ?? alert.clusterId) === alert.clusterId &&
    (scope === null || isInScope(alert, cluster)) &&
    covers(match, alert);
}

/** Stores silences, and finds the one that applies to an alert. */
@Injectable()
@OwnsClusterData()
export class Silences implements ClusterDataOwner {
  constructor(
    @InjectRepository(Silence) private readonly silences: Repository<Silence>,
    @InjectRepository(AlertRule) private readonly rules: Repository<AlertRule>,
    private readonly registry: ClusterRegistry,
    private readonly clock: Clock,
  ) {}

  async eraseCluster(clusterId: number): Promise<void> {
    await this.silences.delete({ clusterId });
    await forgetClusterIn(this.silences.manager, 'silence', clusterId);
  }

  /** Returns the active silences, with the latest end time first. */
  list(now = this.clock.now(), manager: EntityManager = this.silences.manager): Promise<Silence[]> {
    return manager.find(Silence, {
      where: { endsAt: MoreThan(new Date(now)) },
      order: { endsAt: 'DESC', id: 'DESC' },
    });
  }

  /** Returns a function that finds an alert's silence. If several match, it picks the one that ends last. */
  async activeSilenceFinder(now: number, manager?: EntityManager): Promise<Matcher<Silence | undefined>> {
    const matchers = (await this.list(now, manager)).map((silence) => ({
      silence,
      matches: matcherOf(silence),
    }));
    return (alert, cluster) => matchers.find(({ matches }) => matches(alert, cluster))?.silence;
  }

  async create(input: SilenceInput, rights: Rights): Promise<SilencePayload> {
    const errors = new InputErrors().at('input');
    const now = this.clock.now();
    const draft = {
      ruleId: await existingId(input.ruleId, errors.at('ruleId'), 'rule', (id) =>
        this.rules.findOneBy({ id }),
      ),
      clusterId: await existingId(input.clusterId, errors.at('clusterId'), 'cluster', (id) =>
        this.registry.findVisible(rights, String(id)),
      ),
      filter: normalizeFilter(input.filter, undefined, errors.at('filter')),
      comment: normalizeNote(input.comment, errors.at('comment')),
      createdAt: new Date(now),
      endsAt: new Date(endOf(input, now, errors)),
    };
    const level =
      errors.found || draft.ruleId === null
        ? undefined
        : (await this.rules.findOneBy({ id: draft.ruleId }))?.level;
    const scope = errors.found ? null : confine(rights, { ...draft, level }, null, errors);
    await this.silences.delete({ endsAt: LessThan(new Date(now)) });
    const existing = await this.silences.find({ select: { id: true, scope: true } });
    checkQuota(rights, existing, MAX_SILENCES_OF_OPERATOR, 'silences', errors);
    if (existing.length >= MAX_SILENCES) errors.add(`would pass the limit of ${MAX_SILENCES} silences.`);
    return {
      silence: errors.found ? null : await this.silences.save({ ...draft, scope }),
      userErrors: errors.all,
    };
  }

  async delete(text: string, rights: Rights): Promise<SilenceDeletePayload> {
    const errors = new InputErrors().at('id');
    const id = parseId(text);
    const silence = id === null ? null : await this.silences.findOneBy({ id });
    if (!silence || !seesWhole(rights, silence)) errors.addNotFound('silence');
    else if (!manages(rights, silence))
      errors.addMessage('That silence applies where you are not an operator.', UserErrorCode.OUT_OF_SCOPE);
    else if ((await this.silences.delete(silence.id)).affected !== 1) errors.addNotFound('silence');
    return { deletedId: errors.found ? null : id, userErrors: errors.all };
  }
}

/**
 * A silence must match every PVC of a shared filesystem, so that one namespace cannot mute it for the others. If the
 * silence names a PVC, matching that PVC is enough.
 */
function covers(match: ComponentMatch, alert: Silenceable): boolean {
  const isMatch = (subject: ComponentInfo): boolean => matchesComponent(match, subject);
  const subjects = labeledSubjectsOf(alert);
  return match.name === undefined ? subjects.every(isMatch) : subjects.some(isMatch);
}

/**
 * Parses an optional id and checks that it exists. An empty id is an error, because treating it as omitted would
 * silence far more than intended.
 */
async function existingId(
  text: string | null | undefined,
  errors: InputErrors,
  kind: string,
  find: (id: number) => Promise<object | null>,
): Promise<number | null> {
  if (typeof text !== 'string') return null;
  const id = parseId(text);
  if (id === null || !(await find(id))) errors.addNotFound(kind);
  return id;
}

function endOf({ endsAt = null, duration = null }: SilenceInput, now: number, errors: InputErrors): number {
  const end = endsAt ?? now + (duration ?? 0);
  const given = errors.at(endsAt === null ? 'duration' : 'endsAt');
  if ((endsAt === null) === (duration === null)) errors.add('needs exactly one of endsAt and duration.');
  else if (end <= now) given.add('must be in the future.');
  else if (end - now > MAX_LENGTH_MS) given.add('may be at most a year ahead.');
  return end;
}
