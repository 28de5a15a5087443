import type { SummedField, Values } from './fields.js';

/** Adds up members' figures. A figure that no member has stays unknown. */
export class Total {
  private readonly sums: Values = {};
  private readonly incomplete = new Set<string>();

  constructor(private readonly fields: readonly SummedField[]) {}

  /** An `optional` member's lack of a figure does not make a total unknown that needs every member. */
  add(values: Values, { optional = false } = {}): void {
    for (const { name, needsEveryMember } of this.fields) {
      const value = values[name];
      if (value !== undefined) this.sums[name] = (this.sums[name] ?? 0) + value;
      else if (needsEveryMember && !optional) this.incomplete.add(name);
    }
  }

  values(): Values {
    return Object.fromEntries(Object.entries(this.sums).filter(([name]) => !this.incomplete.has(name)));
  }
}

export function sumOf(fields: readonly SummedField[], members: readonly Values[]): Values {
  const total = new Total(fields);
  for (const values of members) total.add(values);
  return total.values();
}
