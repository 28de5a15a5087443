import { DamagedDataError, type ByteWriter } from './bytes.js';

/** Bit operators work on 32 bits, of which up to 7 may belong to the previous number. */
const CHUNK_BITS = 24;
const CHUNK = 2 ** CHUNK_BITS;
/** A number of any size starts with its length in this many bits. */
const LENGTH_BITS = 6;
/** In a Rice code, quotients below this are unary. Larger ones grow by their logarithm, so an outlier stays short. */
const UNARY_QUOTIENTS = 4;
const MAX_ZEROS = 56;
const POWERS_OF_TWO = Float64Array.from({ length: 2 ** LENGTH_BITS }, (_, exponent) => 2 ** exponent);
const twoTo = (exponent: number): number => POWERS_OF_TWO[exponent] ?? Infinity;

/** Returns the number of bits in an integer from 0 to 2^53. */
export const bitLength = (value: number): number =>
  value <= 0xffffffff ? 32 - Math.clz32(value) : 64 - Math.clz32(value / 2 ** 32);

/** Writes integers from 0 to 2^53 as bits, highest first. */
export class BitWriter {
  private pending = 0;
  private pendingBits = 0;

  constructor(private readonly out: ByteWriter) {}

  /** Writes a value that fits in `count` bits. */
  bits(value: number, count: number): void {
    for (; count > CHUNK_BITS; count -= CHUNK_BITS)
      this.chunk((value / twoTo(count - CHUNK_BITS)) & (CHUNK - 1), CHUNK_BITS);
    this.chunk(value & ((1 << count) - 1), count);
  }

  flag(isSet: boolean): void {
    this.chunk(isSet ? 1 : 0, 1);
  }

  /** Writes a number that is usually small, as an Elias gamma code of the number plus 1. */
  small(value: number): void {
    this.bits(value + 1, 2 * bitLength(value + 1) - 1);
  }

  /** Writes a number of any size: its length, then its bits after the first. */
  large(value: number): void {
    const length = bitLength(value);
    this.chunk(length, LENGTH_BITS);
    if (length > 1) this.bits(value - twoTo(length - 1), length - 1);
  }

  /** Writes a number that usually has about `lowBits` bits. */
  rice(value: number, lowBits: number): void {
    // Most numbers fit in one chunk, and need no floating point.
    if (lowBits <= CHUNK_BITS - UNARY_QUOTIENTS && value < UNARY_QUOTIENTS << lowBits) {
      const unit = 1 << lowBits;
      this.chunk(unit | (value & (unit - 1)), (value >> lowBits) + 1 + lowBits);
    } else this.longRice(value, lowBits);
  }

  private longRice(value: number, lowBits: number): void {
    const unit = twoTo(lowBits);
    const quotient = Math.floor(value / unit);
    const remainder = value - quotient * unit;
    if (quotient < UNARY_QUOTIENTS) this.bits(unit + remainder, quotient + 1 + lowBits);
    else {
      this.chunk(0, UNARY_QUOTIENTS);
      this.small(quotient - UNARY_QUOTIENTS);
      this.bits(remainder, lowBits);
    }
  }

  /** Fills the last byte with zeros. */
  finish(): void {
    this.chunk(0, -this.pendingBits & 7);
  }

  private chunk(value: number, count: number): void {
    const pending = (this.pending << count) | value;
    let bits = this.pendingBits + count;
    while (bits >= 8) this.out.byte(pending >>> (bits -= 8));
    this.pending = pending & 0x7f;
    this.pendingBits = bits;
  }
}

/** Reads what `BitWriter` wrote. Bits past the end read as zeros, and `finish` then throws a DamagedDataError. */
export class BitReader {
  private position = 0;

  constructor(private readonly bytes: Buffer) {}

  bits(count: number): number {
    let value = 0;
    for (; count > CHUNK_BITS; count -= CHUNK_BITS) value = value * CHUNK + this.chunk(CHUNK_BITS);
    return value * (1 << count) + this.chunk(count);
  }

  flag(): boolean {
    return this.chunk(1) === 1;
  }

  small(): number {
    const word = this.peek();
    const length = 2 * Math.clz32(word) + 1;
    // Most numbers are whole in one word.
    if (length <= CHUNK_BITS) {
      this.position += length;
      return (word >>> (32 - length)) - 1;
    }
    let zeros = 0;
    while (!this.flag()) if (++zeros > MAX_ZEROS) throw new DamagedDataError('a number does not end');
    return twoTo(zeros) + this.bits(zeros) - 1;
  }

  large(): number {
    const length = this.chunk(LENGTH_BITS);
    return length <= 1 ? length : twoTo(length - 1) + this.bits(length - 1);
  }

  rice(lowBits: number): number {
    const word = this.peek();
    let quotient = Math.clz32(word);
    // Most numbers are whole in one word, and need no floating point.
    if (quotient < UNARY_QUOTIENTS && quotient + lowBits <= CHUNK_BITS) {
      this.position += quotient + 1 + lowBits;
      return (word >>> (31 - quotient - lowBits)) + ((quotient - 1) << lowBits);
    }
    if (quotient < UNARY_QUOTIENTS) this.position += quotient + 1;
    else {
      this.position += UNARY_QUOTIENTS;
      quotient = UNARY_QUOTIENTS + this.small();
    }
    return quotient * twoTo(lowBits) + this.bits(lowBits);
  }

  /** Checks that the numbers ended in the last byte. */
  finish(): void {
    if (Math.ceil(this.position / 8) !== this.bytes.length)
      throw new DamagedDataError('a column does not match its length');
  }

  private chunk(count: number): number {
    // A shift by 32 would do nothing, so a count of 0 needs two.
    const value = (this.peek() >>> 1) >>> (31 - count);
    this.position += count;
    return value;
  }

  /** Returns the next 25 bits or more, at the top of a 32-bit integer. */
  private peek(): number {
    const { bytes, position } = this;
    const index = position >>> 3;
    const word =
      ((bytes[index] ?? 0) << 24) |
      ((bytes[index + 1] ?? 0) << 16) |
      ((bytes[index + 2] ?? 0) << 8) |
      (bytes[index + 3] ?? 0);
    return word << (position & 7);
  }
}
