export type { ClusterHistory } from './history/cluster-history.js';
export { hasOnlyConditions, toMatch, toComponentMatch, type LevelMatch } from './history/conditions.js';
export { spanCursor, windowCursor } from './history/cursors.js';
export { FillForecast, type Forecast } from './history/fill-forecast.js';
export { FleetWindow, type ClusterWindow } from './history/fleet-window.js';
export { Histories } from './history/histories.js';
export { isSummable, OtherMatches } from './history/other-matches.js';
export { toRequestedRange, toSpan } from './history/range.js';
export { checkRanking, orderOf, rankedCount, topRanked } from './history/ranking.js';
export type { WindowHistory } from './history/window-history.js';
export type { PlannedWindow } from './history/window-planner.js';
export { QueryModule } from './query.module.js';
export { Component } from './schema/component.js';
export { metricEnum } from './schema/enums.js';
export { ComponentFilter, Ranking, TimeRange, WindowArgs } from './schema/inputs.js';
export { Metrics } from './schema/metrics.js';
export {
  CpuMetrics,
  GpuMetrics,
  MemoryMetrics,
  NetworkMetrics,
  StorageMetrics,
} from './schema/resource-metrics.js';
export { Series } from './schema/series.js';
export { Window } from './schema/window.js';
export { componentPath, describeComponent, formatValue } from './wording.js';
