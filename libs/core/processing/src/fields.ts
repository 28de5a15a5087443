import type { CgroupMetric, InterfaceMetric } from '#platform/kubernetes';
import { orNaN } from '#platform/common';
import type { Level } from './level.js';

/**
 * A row's values, each at the index of its field, with NaN for unknown. A round handles millions of them, and an
 * array stores numbers unboxed, which an object does not.
 */
export type Values = number[];

export const unknownValues = (length: number): Values => Array.from({ length }, () => NaN);

export type ResourceName = 'cpu' | 'memory' | 'network' | 'storage' | 'gpu' | 'status';

/** The unit of a metric's values. A fraction of 1 is 100%, and `perSecond` counts events such as errors. */
export type Unit = 'cores' | 'bytes' | 'bytesPerSecond' | 'perSecond' | 'fraction' | 'count' | 'gpus';

interface StoredProps {
  name: string;
  /** Identifies the field in stored data. It is 16 or above, unique in its resource, and never changed or reused. */
  id: number;
  /** Stored as round(value * scale); 1 if omitted. */
  scale?: number;
}

interface ServedProps {
  /** The name that people see, written as in the middle of a sentence: "memory usage of limit". */
  label: string;
  /** Appears in the GraphQL schema, in Prometheus help text and in the manual. It should state the unit. */
  description: string;
  /**
   * Rolls the metric up for pods and containers, so that ranking them by it is fast. Other levels are always rolled
   * up.
   */
  ranked?: true;
  /**
   * Makes the metric a count of events, by naming the counter of those events. A sample has the events since the
   * previous one, so a period has the sum of its samples.
   */
  countOf?: string;
}

interface SummedProps extends ServedProps {
  unit: Unit;
  /** The levels at which it is measured. The default is every level of its resource. */
  levels?: readonly Level[];
  /** Makes a total unknown unless every member has a value. By default, it sums the members that have one. */
  needsEveryMember?: true;
  /** Makes a total the highest of its members instead of their sum. */
  worstMember?: true;
}

/** A value from the kubelet that only rises, until a restart resets it. */
export interface CounterField extends StoredProps {
  kind: 'counter';
}

/** A value from the kubelet that is served only in raw readings, and not as a series. */
export interface RawField extends StoredProps {
  kind: 'raw';
}

/** A value from the kubelet that is served as a series, unchanged. */
export interface GaugeField extends StoredProps, SummedProps {
  kind: 'gauge';
}

/** A value for a whole node, pod or container that the kubelet reports outside the resource's own section. */
export interface DetailField extends StoredProps, SummedProps {
  kind: 'detail';
  /** The keys that lead to the value, starting from the entry of the node, pod or container. */
  path: readonly string[];
  /** The kubelet's value is divided by this; 1 if omitted. */
  divisor?: number;
}

/** The increase of a counter per second. */
export interface RateField extends StoredProps, SummedProps {
  kind: 'rate';
  of: string;
  /** The counter's increase is divided by this; 1 if omitted. */
  divisor?: number;
  /** Runtimes report 0 for this counter when they failed to read it. */
  zeroIsMissing?: true;
}

/** A value from the object's spec or status. It is stored so that history shows what applied at the time. */
export interface SettingField extends StoredProps, SummedProps {
  kind: 'setting';
  from: 'requests' | 'limits' | 'allocatable';
}

/** A value that processing computes for a whole component, and that is stored. */
export interface ComputedField extends StoredProps, SummedProps {
  kind: 'computed';
}

/** A value for a whole component that comes from cAdvisor. It is repeated in each round until the next read. */
export interface CadvisorField extends StoredProps, SummedProps {
  kind: 'cadvisor';
  /** The counter that it is the rate of, or the gauge that it repeats. */
  of: CgroupMetric | InterfaceMetric;
}

/** One field divided by another, computed when it is read or rolled up. Its unit is always `fraction`. */
export interface RatioField extends StoredProps, ServedProps {
  kind: 'ratio';
  of: string;
  to: string;
  /**
   * Makes it the share of some events. Its average weighs each sample by the divisor, and it is 0 while the divisor is 0.
   */
  weighted?: true;
  /** Some rollups were stored before it was declared. It is then derived from those of `of` and `to`. */
  addedLater?: true;
}

type FieldDeclaration =
  | CounterField
  | RawField
  | GaugeField
  | DetailField
  | RateField
  | SettingField
  | ComputedField
  | CadvisorField
  | RatioField;

interface FieldPosition {
  /** Its index in `Values`. */
  index: number;
  /** For a rate, the index of its counter. For any other field, the same as `index`. */
  sourceIndex: number;
}

type FieldWithUnit = Exclude<FieldDeclaration, RatioField> | (RatioField & { unit: 'fraction' });

type OfKind<Kind extends FieldDeclaration['kind']> = Extract<FieldWithUnit, { kind: Kind }> & FieldPosition;

export type SummedField = OfKind<'gauge' | 'detail' | 'rate' | 'setting' | 'computed' | 'cadvisor'>;
export type StoredField = OfKind<'counter' | 'raw'> | SummedField;
export type SeriesField = SummedField | OfKind<'ratio'>;

/** The fields of one resource, such as CPU, with the subsets of them that parsing, storage and the API use. */
export class Resource {
  readonly stored: readonly StoredField[];
  /** The fields that are read from the resource's own section of the kubelet's summary. */
  readonly reported: readonly OfKind<'counter' | 'raw' | 'gauge'>[];
  /** The fields that totals have. */
  readonly summed: readonly SummedField[];
  readonly details: readonly OfKind<'detail'>[];
  readonly rates: readonly OfKind<'rate'>[];
  readonly settings: readonly OfKind<'setting'>[];
  readonly fromCadvisor: readonly OfKind<'cadvisor'>[];
  /** The fields that can be queried as time series. */
  readonly series: readonly SeriesField[];
  /** The gauges and rates. Each network interface or filesystem has these series too. */
  readonly measured: readonly OfKind<'gauge' | 'rate'>[];
  private readonly allUnknown: Values;

  constructor(
    readonly name: ResourceName,
    readonly description: string,
    private readonly levels: readonly Level[],
    declared: readonly FieldDeclaration[],
  ) {
    const names = declared.filter(({ kind }) => kind !== 'ratio').map((field) => field.name);
    // Every field gets every property, so that V8 sees one object shape in the loops over fields. A spread would
    // make several shapes.
    const blank = () => ({
      kind: '',
      id: 0,
      name: '',
      scale: 1,
      label: '',
      unit: undefined,
      description: '',
      ranked: undefined,
      countOf: undefined,
      levels: undefined,
      needsEveryMember: undefined,
      worstMember: undefined,
      path: undefined,
      of: '',
      to: '',
      weighted: undefined,
      addedLater: undefined,
      from: '',
      divisor: 1,
      zeroIsMissing: undefined,
      index: 0,
      sourceIndex: 0,
    });
    const fields = declared.map((field) =>
      Object.assign(blank(), field, field.kind === 'ratio' && { unit: 'fraction' }, {
        index: names.indexOf(field.name),
        sourceIndex: names.indexOf(field.kind === 'rate' ? field.of : field.name),
      }),
    );
    const ofKind = <Kind extends FieldDeclaration['kind']>(...kinds: Kind[]) =>
      fields.filter((field) => kinds.includes(field.kind as Kind)) as unknown as OfKind<Kind>[];
    this.stored = ofKind('counter', 'raw', 'gauge', 'detail', 'rate', 'setting', 'computed', 'cadvisor');
    this.reported = ofKind('counter', 'raw', 'gauge');
    this.details = ofKind('detail');
    this.summed = ofKind('gauge', 'detail', 'rate', 'setting', 'computed', 'cadvisor');
    this.rates = ofKind('rate');
    this.settings = ofKind('setting');
    this.fromCadvisor = ofKind('cadvisor');
    this.series = ofKind('gauge', 'detail', 'rate', 'setting', 'computed', 'cadvisor', 'ratio');
    this.measured = ofKind('gauge', 'rate');
    this.allUnknown = unknownValues(names.length);
  }

  /** Returns a new array in which every value is unknown. */
  unknown(): Values {
    return this.allUnknown.slice();
  }

  /** The stored fields that a series is read from. */
  sourcesOf(field: SeriesField): StoredField[] {
    return field.kind === 'ratio' ? [this.storedField(field.of), this.storedField(field.to)] : [field];
  }

  /** The levels at which a series can have a value. */
  levelsOf(field: SeriesField): Level[] {
    const sources = this.sourcesOf(field);
    return this.levels.filter((level) =>
      sources.every((source) => !('levels' in source) || (source.levels?.includes(level) ?? true)),
    );
  }

  /** Reads a series from a row's values, rounded exactly as storage would round it. */
  reader(field: SeriesField): (values: Values) => number {
    const { scale = 1 } = field;
    if (field.kind !== 'ratio') return (values) => storedValue(values, field) / scale;
    const [dividend, divisor] = [this.storedField(field.of), this.storedField(field.to)];
    const factor = this.ratioFactor(field);
    return (values) =>
      ratio(storedValue(values, dividend), storedValue(values, divisor), factor, field.weighted) / scale;
  }

  /** The factor that turns the quotient of two stored numbers into the stored ratio. */
  ratioFactor({ scale = 1, of, to }: OfKind<'ratio'>): number {
    return (scale * (this.storedField(to).scale ?? 1)) / (this.storedField(of).scale ?? 1);
  }

  seriesField(name: string): SeriesField {
    const field = this.series.find((candidate) => candidate.name === name);
    if (!field) throw new Error(`${this.name} has no series ${name}`);
    return field;
  }

  storedField(name: string): StoredField {
    const field = this.stored.find((candidate) => candidate.name === name);
    if (!field) throw new Error(`${this.name} stores no field ${name}`);
    return field;
  }

  /** The indexes in `Values` of the named fields. */
  indexes<Name extends string>(...names: Name[]): Record<Name, number> {
    return Object.fromEntries(names.map((name) => [name, this.storedField(name).index])) as Record<
      Name,
      number
    >;
  }
}

/** The number at an index of any array, or NaN. */
export const valueAt = (numbers: readonly number[], index: number): number => orNaN(numbers[index]);

/**
 * Like `valueAt`, but only for arrays that come from `Resource.unknown`. Once a function has read other kinds of
 * array, V8 allocates every number that it returns.
 */
export const fieldValue = (values: Readonly<Values>, index: number): number => orNaN(values[index]);

/** A field's value as the integer that is stored. */
export const storedValue = (values: Readonly<Values>, { index, scale = 1 }: StoredField): number =>
  Math.round(fieldValue(values, index) * scale);

/** Divides two stored numbers, and scales and rounds the result for storage. */
export function ratio(dividend: number, divisor: number, factor: number, weighted = false): number {
  if (divisor > 0) return Math.round((dividend / divisor) * factor);
  return weighted && divisor === 0 ? 0 : NaN;
}

/** Returns `preferred` unless it is unknown (NaN). */
export const knownOr = (preferred: number, otherwise: number): number =>
  Number.isNaN(preferred) ? otherwise : preferred;
