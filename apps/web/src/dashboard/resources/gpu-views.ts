import { standardLines } from '../charts/line.js';
import type { Level } from '../navigation/paths.js';
import { componentView, type ChartView } from './chart-view.js';
import { TopGpu } from './child-queries.js';
import { byChild, withLines } from './child-views.js';
import { Gpu } from './total-queries.js';

export const gpuTotal = componentView(
  { id: 'total', label: 'Total', metrics: ['GPU_REQUEST_GPUS', 'GPU_ALLOCATABLE_GPUS'] },
  Gpu,
  ({ gpu: { requestGpus, allocatableGpus } }) => ({
    summarySeries: {
      requested: requestGpus,
      ...(allocatableGpus.max !== null && { allocatable: allocatableGpus }),
    },
    lines: standardLines({ Requested: requestGpus, Allocatable: allocatableGpus }),
  }),
);

/** Fractions of GPUs are rounded to six decimals, so the sum of the others can be just above 0 when they have none. */
const LEAST_GPUS = 1e-4;

/** Leaves out the components that requested none. */
export const gpusByChild = (level: Level): ChartView =>
  withLines({ ...byChild(level, TopGpu), emptyText: 'No GPU was requested in this range.' }, (lines) =>
    lines.filter(({ average }) => (average ?? 0) > LEAST_GPUS),
  );
