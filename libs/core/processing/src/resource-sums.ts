// A total's sums for all resources share one array, because CPU cache misses dominate the round of a large cluster.
import { sumBy } from 'es-toolkit';
import { unknownValues, type Resource, type Values } from './fields.js';
import { gpu, nodeResources, perResource } from './resources/index.js';
import { derivedRow, type Sample, type SampledComponent } from './sample.js';
import { addMember, finishSums } from './total.js';

const NO_SUMS = unknownValues(sumBy(nodeResources, ({ stored }) => stored.length));
const OFFSETS = perResource((resource) =>
  sumBy(nodeResources.slice(0, nodeResources.indexOf(resource)), ({ stored }) => stored.length),
);

export const newSums = (): Values => NO_SUMS.slice();

/** Adds one row of a member. See `addMember`. */
export function addRow(sums: Values, { name, summed }: Resource, values: Values, optional: boolean): void {
  addMember(sums, OFFSETS[name], summed, values, optional);
}

const valuesOf = (sums: Values, { name, stored }: Resource): Values =>
  sums.slice(OFFSETS[name], OFFSETS[name] + stored.length);

/** Adds one total of nodes to another. */
export function addSums(sums: Values, terms: Values): void {
  for (const resource of nodeResources) addRow(sums, resource, valuesOf(terms, resource), true);
}

/** Appends a total's rows to a sample. Nothing can be added to the sums afterwards. */
export function appendSums({ rows }: Sample, component: SampledComponent, sums: Values, flags = 0): void {
  finishSums(sums);
  for (const resource of nodeResources) {
    const values = valuesOf(sums, resource);
    // A total without GPUs gets no row of them. See gpu-rows.ts.
    if (resource !== gpu || !values.every(Number.isNaN))
      rows[resource.name].push(derivedRow(component, values, flags));
  }
}
