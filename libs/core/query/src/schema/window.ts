import { Field, Float, Int, ObjectType } from '@nestjs/graphql';
import { AllFields, DateTimeScalar } from '#platform/api';
import type { WindowHistory } from '../history/window-history.js';

@ObjectType({
  description:
    'The time axis that every Series under it shares: the range aligned to whole rounds, or to whole hours where samples have expired. Its start and end do not depend on the step.',
})
@AllFields('viewer')
export class Window {
  constructor(
    private readonly windowHistory: Pick<
      WindowHistory,
      'window' | 'chargePoints' | 'timestamps' | 'coverage'
    >,
  ) {}

  @Field(() => DateTimeScalar, { description: 'The start of the first step.' })
  get start(): number {
    return this.windowHistory.window.start;
  }

  @Field(() => DateTimeScalar, { description: 'The end of the last step.' })
  get end(): number {
    return this.windowHistory.window.end;
  }

  @Field(() => Int, { description: 'The step that was used, in seconds.' })
  get stepSeconds(): number {
    return this.windowHistory.window.stepMs / 1000;
  }

  @Field(() => [DateTimeScalar], {
    description:
      'The start of each step. Steps are aligned to the epoch, and the first and last are clipped to the window.',
  })
  get timestamps(): Promise<number[]> {
    this.windowHistory.chargePoints();
    return this.windowHistory.timestamps();
  }

  @Field(() => [Float], {
    description: "For each timestamp, the fraction of the cluster's nodes that were collected, from 0 to 1.",
  })
  get coverage(): Promise<number[]> {
    this.windowHistory.chargePoints();
    return this.windowHistory.coverage();
  }
}
