import { Field, Float, ObjectType, registerEnumType } from '@nestjs/graphql';
import { Level } from '#core/processing';
import { Component, componentPath, metricEnum } from '#core/query';
import { ceilTo, floorTo, type Span } from '#core/storage';
import { Change } from '#features/timeline';
import { AllFields, DateTimeScalar } from '#platform/api';
import { plainText } from '#platform/common';
import { MINUTE_MS } from '#platform/config';
import { FindingKind, type Scored } from './scoring/symptom.js';

const MAX_SUMMARY_LENGTH = 1000;
/** The least time that a finding's chart shows before the finding began. */
const CHART_LEAD_MS = 30 * MINUTE_MS;

registerEnumType(FindingKind, {
  name: 'FindingKind',
  description: 'What a finding is about.',
  valuesMap: {
    SATURATION: {
      description: 'A limit was reached: CPU throttling, memory near its limit, a full disk, or pressure.',
    },
    NOISY_NEIGHBOR: {
      description:
        "Another workload's usage rose on a shared node, while that node was short of the resource.",
    },
    CHANGE: {
      description: 'A change that a symptom followed, or an incident or Warning event in the range.',
    },
    METRIC_SHIFT: { description: 'A metric left its usual range.' },
  },
});

const optionalNumber = (description: string) => Field(() => Float, { nullable: true, description });

@ObjectType({
  description: 'Something unusual that coincides with the diagnosed range. It is not proof of a cause.',
})
@AllFields('viewer')
export class Finding {
  constructor(
    private readonly subject: Component,
    private readonly range: Span,
    private readonly scored: Scored,
  ) {}

  @Field(() => FindingKind, { description: 'What the finding is about.' })
  get kind(): FindingKind {
    return this.scored.kind;
  }

  @Field(() => String, { description: 'One sentence, with the numbers.' })
  get summary(): string {
    return plainText(`${this.scored.statement}.`, MAX_SUMMARY_LENGTH);
  }

  @Field(() => Component, {
    nullable: true,
    description:
      "The component whose chart shows the finding. For a noisy neighbor, that neighbor's pod. Null if it was never measured.",
  })
  get component(): Promise<Component | null> {
    const { history } = this.subject;
    return history
      .componentByKey(this.scored.component.key)
      .then((stored) => (stored ? new Component(history, stored) : null));
  }

  @Field(() => metricEnum.type, {
    nullable: true,
    description: 'The metric of baseline and during. Null for an incident or a Warning event.',
  })
  get metric(): string | null {
    return this.scored.metric;
  }

  @optionalNumber(
    "The usual value before, in the metric's unit. A workload's amounts are per replica. Null without history.",
  )
  get baseline(): number | null {
    return this.scored.baseline;
  }

  @optionalNumber(
    'The value while it was unusual: the median, or for memory and disk space near a limit, the peak.',
  )
  get during(): number | null {
    return this.scored.during;
  }

  @Field(() => DateTimeScalar, {
    nullable: true,
    description: 'When it began, or when the change was made. It can be before the range.',
  })
  get since(): number {
    return this.scored.since;
  }

  @Field(() => Change, {
    nullable: true,
    description: "The timeline's entry, for a finding of the kind CHANGE.",
  })
  get change(): Change | null {
    return this.scored.change ?? null;
  }

  @Field(() => DateTimeScalar, {
    description: 'The start of a chart that shows the finding and the time before it.',
  })
  get chartStart(): number {
    const { start, end } = this.range;
    return floorTo(Math.min(start, this.since) - Math.max(CHART_LEAD_MS, (end - start) / 2), MINUTE_MS);
  }

  @Field(() => DateTimeScalar, { description: 'The end of that chart.' })
  get chartEnd(): number {
    return ceilTo(this.range.end, MINUTE_MS);
  }

  @Field(() => String, {
    description: "The path and query of that chart in the dashboard, to append to the server's URL.",
  })
  get path(): Promise<string> {
    return this.component.then((found) => {
      const { id, level, alive, cluster, stored } = found ?? this.subject;
      const time = (at: number) => new Date(at).toISOString().replace('.000', '');
      const query = [`from=${time(this.chartStart)}`, `to=${time(this.chartEnd)}`];
      // A newer pod may have the same name.
      if (!alive && (level === Level.POD || level === Level.CONTAINER)) query.push(`id=${id}`);
      if (this.metric) query.push(`metric=${this.metric}`);
      return `${componentPath(cluster.id, stored)}?${query.join('&')}`;
    });
  }
}
