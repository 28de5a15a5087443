export { Catalogue, nameKeyOf, type NameKey } from './catalogue/catalogue.js';
export type { Location } from './catalogue/catalogue-changes.js';
export type { Conditions } from './catalogue/conditions.js';
export type { StoredComponent } from './catalogue/entities.js';
export { DamagedDataError } from './codec/bytes.js';
export { HistoryStore } from './history-store.js';
export type { HistoryWriter } from './history-writer.js';
export {
  HistoryReader,
  type Device,
  type SeriesRequest,
  type SeriesResult,
  type Source,
  type StoredReading,
} from './reading/history-reader.js';
export { Statistic, type Statistics } from './reading/statistics.js';
export { stepCount, type Window } from './reading/window.js';
export type { Problem, Round } from './rounds/round.entity.js';
export { Rounds, slotOf, type LastRound } from './rounds/rounds.js';
export { ceilTo, endOf, floorTo, HOUR_MS, slotAt, type Slot, type Span } from './rounds/slot.js';
export { StorageModule } from './storage.module.js';
