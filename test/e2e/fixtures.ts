import { countLine } from '../support/inputs';

/** Markup, a spreadsheet's formula, and the syntax of ECharts' templates. */
export const AWKWARD_NAME = '=<img src=x onerror=alert(1)> {a|b}';

export const CRASHED_LOG = [countLine(0, 1200), countLine(1, 3400), 'Segmentation fault (core dumped)', ''].join('\n');

/** What Nsight Compute measures for the kernel of `copyTrace`. */
export const MEASUREMENT = [
  '"ID","Process ID","Process Name","Kernel Name","gpc__cycles_elapsed.max","gpu__time_duration.sum","smsp__inst_executed.sum"',
  '"","","","","cycle","ns","inst"',
  '"0","1","copy","copy","5000","2500","1024"',
  '',
].join('\n');

/** A kernel that never ends, for a job that is sure to be running still. */
export const ENDLESS_PTX = `
.version 8.0
.target sm_90
.address_size 64
.visible .entry spin() {
  .reg .b32 %r<2>;
again:
  add.s32 %r1, %r1, 1;
  bra again;
}
`;

export const ENDLESS_LAUNCH = JSON.stringify({
  ptx: 'spin.ptx',
  instructionLimit: 1e12,
  buffers: [],
  launches: [{ kernel: 'spin', grid: [1, 1, 1], block: [32, 1, 1], args: [] }],
});
