/** The banner and settings that every NVBit tool prints first. */
import type { Diagnostic } from '../../../src-shared/diagnostic';
import type { Provenance } from '../../../src-shared/run';
import { NVBIT_BANNER } from '../marks';

const SETTING = /^\W{0,32}([A-Z][A-Z\d_]{3,40}) = (\S{1,200}) - [A-Za-z]/;
const MAX_SETTINGS = 200;
const UNLIMITED = '4294967295';

/** With any other value, part of the program is left out. */
const WHOLE_PROGRAM = {
  INSTR_BEGIN: '0',
  INSTR_END: UNLIMITED,
  KERNEL_BEGIN: '0',
  KERNEL_END: UNLIMITED,
  START_GRID_NUM: '0',
  END_GRID_NUM: UNLIMITED,
  ACTIVE_FROM_START: '1',
};

export class Preamble {
  version?: string;
  readonly settings = new Map<string, string>();

  line(line: string): void {
    const [, name, value] = SETTING.exec(line) ?? [];
    if (name && this.settings.size < MAX_SETTINGS) this.settings.set(name, value);
    this.version ??= NVBIT_BANNER.exec(line)?.[1];
  }

  provenance(): Partial<Provenance> {
    return {
      tool: this.version ? `NVBit ${this.version}` : 'NVBit',
      configuration: this.settings.size > 0 ? Object.fromEntries(this.settings) : undefined,
    };
  }

  diagnostics(): Diagnostic[] {
    const narrowing = Object.entries(WHOLE_PROGRAM)
      .filter(([name, whole]) => ![undefined, whole, whole === UNLIMITED && '-1'].includes(this.settings.get(name)))
      .map(([name]) => `${name} = ${this.settings.get(name)}`);
    if (narrowing.length === 0) return [];
    const message = `The tool was told to cover only part of the program (${narrowing.join(', ')}).`;
    return [{ severity: 'warning', code: 'narrowed-instrumentation', message }];
  }
}
