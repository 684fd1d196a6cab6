/** The address fields of an instruction line, in each of the tracer's modes. */
import { popcount } from '../../trace/bits';
import type { WarpWriter } from '../../trace/warp-writer';
import type { ByteScanner } from './byte-scanner';

export const MODE_LISTED = 0;
export const MODE_STRIDED = 1;
export const MODE_DELTAS = 2;

export class AddressReader {
  private readonly deltas = new Int32Array(31);
  private readonly low = new Int32Array(32);
  private readonly high = new Int32Array(32);

  constructor(private readonly scanner: ByteScanner) {}

  readListed(writer: WarpWriter, index: number, mask: number): void {
    for (let lane = 0; lane < 32; lane++) {
      if (((mask >>> lane) & 1) === 0) continue;
      this.low[lane] = this.scanner.hex('an address');
      this.high[lane] = this.scanner.high;
    }
    writer.addLanes(index, mask, this.low, this.high);
  }

  /** Reads the stride or the deltas that follow a base address. False if they need more than 32 bits. */
  readSteps(writer: WarpWriter, index: number, mask: number, mode: number, low: number, high: number): boolean {
    const { scanner, deltas } = this;
    const start = scanner.at;
    const count = mode === MODE_STRIDED ? 1 : popcount(mask) - 1;
    for (let j = 0; j < count; j++) {
      const step = scanner.decimal(mode === MODE_STRIDED ? 'a stride' : 'an address delta');
      if ((step | 0) !== step) {
        scanner.at = start;
        this.readWideSteps(writer, index, mask, mode, (BigInt(high) << 32n) + BigInt(low >>> 0));
        return false;
      }
      deltas[j] = step;
    }
    if (mode === MODE_STRIDED) writer.addStrided(index, mask, low, high, deltas[0]);
    else writer.addDeltas(index, mask, low, high, deltas);
    return true;
  }

  private readWideSteps(writer: WarpWriter, index: number, mask: number, mode: number, base: bigint): void {
    const stride = mode === MODE_STRIDED ? this.wideStep() : undefined;
    let address: bigint | undefined;
    for (let lane = 0; lane < 32; lane++) {
      if (((mask >>> lane) & 1) === 0) continue;
      address = address === undefined ? base : address + (stride ?? this.wideStep());
      this.low[lane] = Number(BigInt.asIntN(32, address));
      this.high[lane] = Number(BigInt.asIntN(32, address >> 32n));
    }
    writer.addLanes(index, mask, this.low, this.high);
  }

  private wideStep(): bigint {
    const text = this.scanner.word('an address delta');
    if (!/^-?\d{1,20}$/.test(text)) this.scanner.fail('an address delta', this.scanner.at - text.length);
    return BigInt(text);
  }
}
