/** Thrown for stored bytes that fail their checksum or break the format. */
export class DamagedDataError extends Error {
  constructor(reason: string) {
    super(`Stored data is damaged: ${reason}.`);
  }
}

/** Maps 0, -1, 1, -2 to 0, 1, 2, 3. Neither direction branches, because the sign of an error is random. */
export const zigzag = (value: number): number => 2 * Math.abs(value) - +(value < 0);
export const unzigzag = (code: number): number => (code + (code & 1)) * (0.5 - (code & 1));

const MAX_VARINT_BYTES = 8;

/** Writes a varint at `end`, and returns the position after it. */
function putUnsigned(buffer: Buffer, end: number, value: number): number {
  // A bit operator keeps the low bits of a number of any size, so only the shift needs arithmetic.
  for (; value > 0x7fffffff; value = Math.floor(value / 0x80)) buffer[end++] = value | 0x80;
  let small = value | 0;
  for (; small >= 0x80; small >>= 7) buffer[end++] = small | 0x80;
  buffer[end] = small;
  return end + 1;
}

/** A loop copies up to this many bytes in less time than it takes to create a view of them. */
const SHORT_BYTES = 128;

/**
 * Writes varints, doubles and sections to a growing buffer. Varints hold integers up to 2^53, so they are computed with
 * arithmetic: JavaScript's bit operators stop at 2^32.
 */
export class ByteWriter {
  private buffer = Buffer.allocUnsafe(512);
  private end = 0;

  get length(): number {
    return this.end;
  }

  unsigned(value: number): void {
    this.reserve(MAX_VARINT_BYTES);
    this.end = putUnsigned(this.buffer, this.end, value);
  }

  /** Writes a zigzag varint: 0, -1, 1, -2 become 0, 1, 2, 3. */
  signed(value: number): void {
    this.unsigned(zigzag(value));
  }

  /** Writes a divisor, and then the differences between the first `count` values. A 0 is followed by a count of zeros. */
  deltas(values: Float64Array, count: number, divisor: number): void {
    this.reserve(MAX_VARINT_BYTES * count);
    const { buffer } = this;
    let end = putUnsigned(buffer, this.end, divisor);
    for (let index = 1; index < count; index++) {
      const delta = (values[index] ?? 0) - (values[index - 1] ?? 0);
      end = putUnsigned(buffer, end, zigzag(delta / divisor));
      if (delta !== 0) continue;
      const runStart = index;
      while (index + 1 < count && values[index + 1] === values[index]) index++;
      end = putUnsigned(buffer, end, index - runStart);
    }
    this.end = end;
  }

  double(value: number): void {
    this.reserve(8);
    this.end = this.buffer.writeDoubleLE(value, this.end);
  }

  /** Writes a section of UTF-8. */
  text(text: string): void {
    const length = Buffer.byteLength(text);
    this.unsigned(length);
    this.reserve(length);
    this.end += this.buffer.write(text, this.end, length);
  }

  /** Writes the low 8 bits of a number. */
  byte(value: number): void {
    if (this.end === this.buffer.length) this.reserve(1);
    this.buffer[this.end++] = value;
  }

  /** Writes the bytes of another writer, and resets that writer. */
  append(other: ByteWriter): void {
    const { buffer: source, end: length } = other;
    this.reserve(length);
    const { buffer, end } = this;
    if (length > SHORT_BYTES) source.copy(buffer, end, 0, length);
    else for (let index = 0; index < length; index++) buffer[end + index] = source[index] ?? 0;
    this.end += length;
    other.end = 0;
  }

  /** Returns the bytes written so far and resets the writer. They are valid only until the next write. */
  take(): Buffer {
    const bytes = this.buffer.subarray(0, this.end);
    this.end = 0;
    return bytes;
  }

  private reserve(bytes: number): void {
    if (this.end + bytes <= this.buffer.length) return;
    const larger = Buffer.allocUnsafe(2 * (this.end + bytes));
    this.buffer.copy(larger, 0, 0, this.end);
    this.buffer = larger;
  }
}

/** The place value of a varint's eighth and last byte, halved by zigzag decoding. */
const MAX_BYTE_WEIGHT = 2 ** 48;

/** Reads what `ByteWriter` wrote. It throws a DamagedDataError on malformed input. */
export class ByteReader {
  constructor(
    private readonly buffer: Buffer,
    private position = 0,
    private readonly end = buffer.length,
  ) {}

  get done(): boolean {
    return this.position === this.end;
  }

  unsigned(): number {
    const { buffer } = this;
    const end = Math.min(this.end, this.position + MAX_VARINT_BYTES);
    // Most numbers take one byte. V8 returns those as integers, and would allocate the result of the loop below.
    const first = this.position < end ? (buffer[this.position] ?? 0) : 0x80;
    if (first < 0x80) {
      this.position++;
      return first;
    }
    let value = 0;
    for (let position = this.position, weight = 1; position < end; weight *= 0x80) {
      const byte = buffer[position++] ?? 0;
      value += (byte & 0x7f) * weight;
      if (byte < 0x80) {
        this.position = position;
        return value;
      }
    }
    throw new DamagedDataError('a number does not end');
  }

  signed(): number {
    const value = this.unsigned();
    return (value & 1) === 0 ? value / 2 : -(value + 1) / 2;
  }

  /**
   * Decodes `count` delta-encoded numbers (a first value, a divisor, then differences) into the start of `values`.
   * Varint decoding is inlined, because a call would box each number and a large query spends most of its time here.
   */
  deltas(values: number[], count: number): void {
    let value = this.signed();
    const divisor = this.unsigned();
    const { buffer, end } = this;
    let { position } = this;
    values[0] = value;
    for (let index = 1; index < count;) {
      // Most differences fit in four bytes, so 32-bit integer arithmetic is enough.
      let small = 0;
      let byte = 0x80;
      for (let shift = 0; byte >= 0x80 && shift < 28 && position < end; shift += 7) {
        byte = buffer[position++] ?? 0;
        small |= (byte & 0x7f) << shift;
      }
      let half = small >> 1;
      for (let weight = 0x8000000; byte >= 0x80; weight *= 0x80) {
        if (position === end || weight > MAX_BYTE_WEIGHT) throw new DamagedDataError('a number does not end');
        byte = buffer[position++] ?? 0;
        half += (byte & 0x7f) * weight;
      }
      value += ((small & 1) === 0 ? half : -half - 1) * divisor;
      values[index++] = value;
      if (small !== 0 || half !== 0) continue;
      this.position = position;
      for (const stop = Math.min(count, index + this.unsigned()); index < stop;) values[index++] = value;
      ({ position } = this);
    }
    this.position = position;
  }

  double(): number {
    return this.buffer.readDoubleLE(this.advance(8));
  }

  /** Returns a reader of the next section, and skips over that section. */
  section(length = this.unsigned()): ByteReader {
    const start = this.advance(length);
    return new ByteReader(this.buffer, start, this.position);
  }

  /** Returns a second reader at the same position. */
  clone(): ByteReader {
    return new ByteReader(this.buffer, this.position, this.end);
  }

  /** Whether both readers have the same bytes left. */
  equals(other: ByteReader): boolean {
    const { buffer, position, end } = this;
    const { buffer: otherBuffer, position: otherPosition } = other;
    if (end - position !== other.end - otherPosition) return false;
    for (let index = 0; index < end - position; index++)
      if (buffer[position + index] !== otherBuffer[otherPosition + index]) return false;
    return true;
  }

  /** Returns the remaining bytes, without consuming them. */
  rest(): Buffer {
    return this.buffer.subarray(this.position, this.end);
  }

  /** Returns the remaining bytes as UTF-8 text, without consuming them. */
  text(): string {
    return this.done ? '' : this.buffer.toString('utf8', this.position, this.end);
  }

  private advance(bytes: number): number {
    if (bytes > this.end - this.position) throw new DamagedDataError('it ends too early');
    this.position += bytes;
    return this.position - bytes;
  }
}
