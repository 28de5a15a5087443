// A component's allocation in an hour is the larger of its use and its request in that hour.
import { cpu, memory, type Resource, type SeriesField } from '#core/processing/light';

const FIELDS = new Map<Resource, [use: SeriesField, request: SeriesField]>([
  [cpu, [cpu.seriesField('usageCores'), cpu.seriesField('requestCores')]],
  [memory, [memory.seriesField('workingSetBytes'), memory.seriesField('requestBytes')]],
]);

/** Returns a resource's use and request fields, which have the same scale. Only CPU and memory have them. */
export const allocationFields = (resource: Resource): [use: SeriesField, request: SeriesField] | undefined =>
  FIELDS.get(resource);

/** Returns an hour's allocation from its sums of value times seconds. A sum is undefined if nothing was measured. */
export const allocatedIn = (
  used: { sum: number } | undefined,
  requested: { sum: number } | undefined,
): number => Math.max(used?.sum ?? 0, requested?.sum ?? 0);
