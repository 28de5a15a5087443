import type { Slot } from '#storage';
import type { Threshold } from '../checks/threshold.js';
import { advance, ended, type Course } from '../course.js';

export interface Firing {
  since: number;
  firedAt: number;
  resolvedAt: number | null;
  worstValue: number;
}

/** Takes one component's stored samples through a rule. */
export class Replay {
  private readonly firings: Firing[] = [];
  private course: Course | null = null;
  private worstValue = NaN;

  constructor(
    private readonly threshold: Threshold,
    private readonly durationMs: number | null,
    /** Each time at which the component went, oldest first. It is used up. */
    private readonly departures: number[],
  ) {}

  /** Rounds must come oldest first. */
  add(slot: Slot, value: number, use: number): void {
    this.departUntil(slot.start);
    const verdict = this.threshold.judge(value, use);
    if (verdict === 'breached') {
      const worse = this.threshold.above ? Math.max : Math.min;
      this.worstValue = this.course ? worse(this.worstValue, value) : value;
    }
    this.follow(advance(this.course, verdict, slot, this.durationMs));
  }

  finish(end: number): Firing[] {
    this.departUntil(end);
    this.note(this.course);
    return this.firings;
  }

  private departUntil(time: number): void {
    while ((this.departures[0] ?? Infinity) <= time) {
      const at = this.departures.shift() ?? time;
      this.follow(this.course && ended(this.course, at));
    }
  }

  private follow(course: Course | null): void {
    const isOver = course !== null && course.resolvedAt !== null;
    if (isOver) this.note(course);
    this.course = isOver ? null : course;
  }

  private note(course: Course | null): void {
    if (!course || course.firedAt === null) return;
    this.firings.push({
      since: course.since,
      firedAt: course.firedAt,
      resolvedAt: course.resolvedAt,
      worstValue: this.worstValue,
    });
  }
}
