import { InputError } from '../../../src-shared/diagnostic';
import type { Dim3 } from '../../../src-shared/kernel';
import { type KernelHeader, volume } from '../../trace/model';

export interface TraceHeader {
  kernel: KernelHeader;
  /** 1.2 to 6; 0 where the file does not say. */
  tracerVersion: number;
  nvbitVersion?: string;
  hasLineNumbers: boolean;
}

export const NEWEST_TRACER_VERSION = 6;

const HEADER_LINE = /^\s*-([a-z_ ]+?)\s*=\s*(.*?)\s*$/i;
const MAX_BLOCK_THREADS = 2048;
const MAX_SHARED_BYTES = 1024 * 1024;
const MAX_REGISTERS = 256;
const MAX_ARCHITECTURE = 999;
/** Keeps a warp's number within the grid exact. CUDA's own limit is far above any grid that could be traced. */
const MAX_GRID_BLOCKS = 2 ** 46;

/** Collects the `-key = value` lines at the top of a kernel's trace. */
export class HeaderReader {
  private readonly values = new Map<string, string>();

  add(line: string): void {
    const [, key, value] = HEADER_LINE.exec(line) ?? [];
    if (key) this.values.set(key.toLowerCase(), value);
  }

  finish(): TraceHeader {
    const name = this.values.get('kernel name');
    if (name === undefined) throw new InputError('the header has no "-kernel name" line; is this an Accel-Sim trace?');
    return {
      kernel: {
        name,
        grid: this.dimensions('grid dim', MAX_GRID_BLOCKS),
        block: this.dimensions('block dim', MAX_BLOCK_THREADS),
        ...this.attributes(),
        stream: this.values.get('cuda stream id') ?? '0',
        sharedBase: this.number('shmem base_addr'),
        localBase: this.number('local mem base_addr'),
        operandsComplete: false,
      },
      tracerVersion: this.number('accelsim tracer version'),
      nvbitVersion: this.values.get('nvbit version'),
      hasLineNumbers: this.number('enable lineinfo') === 1,
    };
  }

  /** The tracer leaves these uninitialised for kernels that a library loads itself. What cannot be true is unknown. */
  private attributes(): Pick<KernelHeader, 'sharedBytes' | 'registers' | 'architecture'> {
    const plausible = (key: string, limit: number): number => {
      const value = this.number(key);
      return value >= 0 && value <= limit ? value : 0;
    };
    return {
      sharedBytes: plausible('shmem', MAX_SHARED_BYTES),
      registers: plausible('nregs', MAX_REGISTERS),
      architecture: plausible('binary version', MAX_ARCHITECTURE),
    };
  }

  private number(key: string): number {
    const text = this.values.get(key) ?? '0';
    const value = Number(text);
    if (!Number.isFinite(value)) throw new InputError(`the header's "-${key}" is "${text.slice(0, 40)}", not a number`);
    return value;
  }

  private dimensions(key: string, limit: number): Dim3 {
    const [, ...sizes] = /^\(\s*(\d+)\s*,\s*(\d+)\s*,\s*(\d+)\s*\)$/.exec(this.values.get(key) ?? '') ?? [];
    if (sizes.length === 0) throw new InputError(`the header has no "-${key} = (x,y,z)" line`);
    const dimensions = sizes.map(Number) as Dim3;
    if (volume(dimensions) < 1 || volume(dimensions) > limit) {
      throw new InputError(`the header's "-${key}" must multiply to between 1 and ${limit}`);
    }
    return dimensions;
  }
}
