import { at, either, type Resource, type SummedField, type Values } from './fields.js';

/** Adds to a sum that stays unknown until it has a known term. */
export function addKnown(sums: Values, index: number, value: number): void {
  if (!Number.isNaN(value)) sums[index] = either(at(sums, index), 0) + value;
}

/** Adds up members' figures. A figure that no member has stays unknown. */
export class Total {
  private readonly sums: Values;
  /** A bit for each index. */
  private incomplete = 0;

  constructor(
    resource: Resource,
    private readonly fields: readonly SummedField[],
  ) {
    this.sums = resource.unknown();
  }

  /** An `optional` member's lack of a figure does not make a total unknown that needs every member. */
  add(values: Values, optional = false): void {
    for (const { index, needsEveryMember } of this.fields) {
      const value = at(values, index);
      addKnown(this.sums, index, value);
      if (needsEveryMember && !optional && Number.isNaN(value)) this.incomplete |= 1 << index;
    }
  }

  /** Nothing more can be added afterwards. */
  values(): Values {
    for (const { index } of this.fields) if (this.incomplete & (1 << index)) this.sums[index] = NaN;
    return this.sums;
  }
}
