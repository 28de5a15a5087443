// Stores and reads metrics in PostgreSQL. A round is one scrape of every node of a cluster, and its slot is the
// interval that it represents. The other terms:
//
// - A shard is a set of components that are stored together: one node with its pods and containers, or up to 256
//   totals (of clusters, namespaces or workloads) or PVCs. It is unrelated to a Citus shard.
// - A frame holds one round of one shard, for one resource. Rounds write their samples as frames.
// - A digest is a frame that repeats one level's values from up to 32 nodes, so that a ranking reads few rows.
//   The status of nodes, pods and containers is stored only in digests.
// - A block holds every sample of one hour of one shard, compressed.
// - A rollup holds statistics (sum, minimum, maximum, latest value) of one hour or one day of one shard.
// - Sealing turns a finished hour's frames into blocks and rollups. The frames are dropped later.
//
// The catalog lists the components and their shards. The calendar records which forms exist for each hour and day.
// See docs/internals/storage-format.md.
export { UNMEASURED } from './catalog/catalog-changes.js';
export {
  Catalog,
  nameKeyOf,
  type ListedComponent,
  type NameChoices,
  type NameKey,
  type Replicas,
} from './catalog/catalog.js';
export {
  matchesComponent,
  visibilityTerms,
  type VisibleCluster,
  componentTerms,
  type ComponentConditions,
  type ComponentMatch,
} from './catalog/conditions.js';
export { ContainerGroups, type ContainerGroup } from './catalog/container-groups.js';
export { ComponentColumns, type ComponentEntity } from './catalog/entities.js';
export { LabelHistory, type LabelledComponent } from './catalog/label-history.js';
export { NameSearch } from './catalog/name-search.js';
export { findNodeClasses, type StoredNodeClass } from './catalog/node-classes.js';
export { DamagedDataError } from './codec/bytes.js';
export { HistoryCache, type Cacheable } from './history-cache.js';
export { HistoryStore } from './history-store.js';
export { ColumnReader, type RoundSummary } from './reading/column-reader.js';
export { Distribution } from './reading/distribution.js';
export { PartReader, type HourVisitor } from './reading/part-reader.js';
export { PopulationReader, type Population } from './reading/population-reader.js';
export { PercentileReader } from './reading/percentile-reader.js';
export { Candidates, Ranker, rankOrder, type Rank } from './reading/ranker.js';
export { ReadingsReader, type Device, type StoredReading } from './reading/readings-reader.js';
export { RestartCountReader } from './reading/restart-count-reader.js';
export { RoundReader, type ComponentRow, type NamedComponent } from './reading/round-reader.js';
export type { Percentile, PercentileRequest } from './reading/sample-percentiles.js';
export { SampleReader } from './reading/sample-reader.js';
export type { ResourceHistory } from './reading/scanner.js';
export { SeriesReader, type SeriesRequest, type SeriesResult } from './reading/series-reader.js';
export { SumReader } from './reading/sum-reader.js';
export { SummandSet, type Summand } from './reading/summands.js';
export { INCOMPLETE, Sums } from './reading/sums.js';
export { TotalReader } from './reading/total-reader.js';
export { stepCount, stepIndex, stepStart, visibleSpan, type ReadWindow } from './reading/window.js';
export { Calendar, hasSamplesAt, type StoredForms } from './rounds/calendar.js';
export type { HistoryVersion } from './rounds/history-version.js';
export type { RoundProblem, Round } from './rounds/round.entity.js';
export { Rounds, slotOf, type SlotReservation, type LastRound } from './rounds/rounds.js';
export { ceilTo, endOf, floorTo, slotAt, spanAt, type Slot, type Span } from './rounds/slot.js';
export { Statistic, type Figure, type Statistics } from './samples/statistics.js';
export { hasLongRetention, UNSCHEDULED_SHARD, type ComponentLocation } from './shards.js';
export { StorageModule } from './storage.module.js';
export { deleteInSteps } from './tables/delete-in-steps.js';
export { OwnsClusterData, type ClusterDataOwner } from './maintenance/cluster-data-owner.js';
export { ConfirmedTime } from './maintenance/confirmed-time.js';
export { FutureRounds } from './maintenance/future-rounds.js';
export { Retention } from './maintenance/retention.js';
export { Maintenance } from './maintenance/maintenance.js';
export type { HistoryWriter } from './writing/history-writer.js';
export type { RoundWriter } from './writing/round-writer.js';
