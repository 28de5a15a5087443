/** Figures by field name. An unknown one is absent. */
export type Values = Record<string, number | undefined>;

export type ResourceName = 'cpu' | 'memory' | 'network' | 'storage';

interface Stored {
  name: string;
  /** Its place in stored data: 16 or above, unique in its resource, never changed or reused. */
  id: number;
  /** Stored as round(value * scale); 1 if omitted. */
  scale?: number;
}

interface Served {
  /** For the API, with the unit. */
  description: string;
  /** Worth ranking pods and containers by, so rolled up for them too. Other levels roll up every series. */
  ranked?: true;
}

interface Summed extends Served {
  /** A total is the sum of the members that have a value; with this, it is unknown unless all have one. */
  needsEveryMember?: true;
}

/** A kubelet's figure that only rises until a restart. */
export interface CounterField extends Stored {
  kind: 'counter';
}

/** A kubelet's figure that is kept for readings, and is no series. */
export interface RawField extends Stored {
  kind: 'raw';
}

/** A kubelet's figure that is a series as it stands. */
export interface GaugeField extends Stored, Summed {
  kind: 'gauge';
}

/** The rise of a counter per second. */
export interface RateField extends Stored, Summed {
  kind: 'rate';
  of: string;
  /** Units of the counter in one unit of the rate; 1 if omitted. */
  divisor?: number;
  /** Runtimes report 0 for this counter when they failed to read it. */
  zeroIsMissing?: true;
}

/** A figure from the object's spec or status, stored so that history shows what held at the time. */
export interface SettingField extends Stored, Summed {
  kind: 'setting';
  from: 'requests' | 'limits' | 'allocatable';
}

/** Computed when read or rolled up. */
export interface RatioField extends Stored, Served {
  kind: 'ratio';
  of: string;
  to: string;
}

export type ReportedField = CounterField | RawField | GaugeField;
export type SummedField = GaugeField | RateField | SettingField;
export type StoredField = ReportedField | SummedField;
export type SeriesField = SummedField | RatioField;
type Field = StoredField | RatioField;

/** A resource's fields, and the views of them that parsing, storage and the API work from. */
export class Resource {
  readonly stored: readonly StoredField[];
  readonly reported: readonly ReportedField[];
  readonly summed: readonly SummedField[];
  readonly rates: readonly RateField[];
  readonly settings: readonly SettingField[];
  readonly series: readonly SeriesField[];
  /** The series that each interface or filesystem has too. */
  readonly measured: readonly (GaugeField | RateField)[];

  constructor(
    readonly name: ResourceName,
    readonly description: string,
    fields: readonly Field[],
  ) {
    const ofKind = <Kind extends Field['kind']>(...kinds: Kind[]) =>
      fields.filter((field): field is Extract<Field, { kind: Kind }> => kinds.includes(field.kind as Kind));
    this.stored = ofKind('counter', 'raw', 'gauge', 'rate', 'setting');
    this.reported = ofKind('counter', 'raw', 'gauge');
    this.summed = ofKind('gauge', 'rate', 'setting');
    this.rates = ofKind('rate');
    this.settings = ofKind('setting');
    this.series = ofKind('gauge', 'rate', 'setting', 'ratio');
    this.measured = ofKind('gauge', 'rate');
  }

  /** The stored fields that a series is read from. */
  sourcesOf(field: SeriesField): StoredField[] {
    return field.kind === 'ratio' ? [this.storedField(field.of), this.storedField(field.to)] : [field];
  }

  storedField(name: string): StoredField {
    const field = this.stored.find((candidate) => candidate.name === name);
    if (!field) throw new Error(`${this.name} stores no field ${name}`);
    return field;
  }
}
