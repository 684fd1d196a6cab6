import { expect, test } from 'vitest';
import { metricsOf } from '../../../src-main/import/nsight-compute/counters';
import { CHARTS } from '../../../src-shared/charts/catalogue';
import { renderSvg } from '../../../src-shared/charts/echarts';
import { chartSubject } from '../../../src-shared/charts/subject';
import { LIGHT_THEME } from '../../../src-shared/charts/theme';
import { align } from '../../../src-shared/selection/alignment';
import { kernel, run, simulated } from '../compare/runs';

const textsOf = (runs, id = 'memory-chart') => {
  const chart = CHARTS.memory(chartSubject(align(runs))).find((one) => one.id === id);
  return [...renderSvg(chart, LIGHT_THEME, 900).svg.matchAll(/>([^<]+)<\/text>/g)].map(([, text]) => text).join('|');
};

// In 1,000 cycles, the banks of 132 SMs can pass 528,000 sectors, and in 1 µs DRAM moves 3 MB.
const BASE = {
  cycles: 1000,
  durationNs: 1000,
  globalStoreSectors: 264_000,
  dramBytesRead: 0,
  dramBytesWritten: 750_000,
};

test('a link has its bytes, its share of the peak and its change, for stores as for loads', () => {
  const runs = [BASE, { ...BASE, globalStoreSectors: 66_000 }].map((metrics, at) =>
    simulated(at + 1, [kernel('k', metrics)]),
  );
  const texts = textsOf(runs);
  expect(texts).toContain('Global stores|of peak|8.45 MB|50%|2.11 MB|−75% ✓|13%');
  expect(texts).toContain('DRAM writes|of peak|750 kB|25%');
  expect(texts).toContain('L2 writes|not known');
  expect(texts).not.toContain('Shared');
});

test('a link that carries next to nothing in every run shows no change', () => {
  const changeFrom = (before, after) =>
    textsOf([before, after].map((dramBytesRead, at) => simulated(at + 1, [kernel('k', { ...BASE, dramBytesRead })])));
  expect(changeFrom(1024, 0)).not.toContain('−100%');
  expect(changeFrom(100_000, 0)).toContain('−100%');
});

test("Nsight Compute's counters fill the links to L2 and the speed of light", () => {
  const counters = {
    'lts__t_sectors_srcunit_tex_op_write.sum': 30_000,
    'lts__t_sectors_srcunit_tex_op_red.sum': 1250,
    'lts__xbar2lts_cycles_active.avg.pct_of_peak_sustained_elapsed': 71,
    'l1tex__data_pipe_lsu_wavefronts_mem_shared_op_st.sum': 1000,
    'L2 Cache Throughput': 72.5,
  };
  const metrics = metricsOf(new Map(Object.entries(counters).map(([name, value]) => [name, { value }])));
  const runs = [run(1, [kernel('k', metrics)])];
  expect(textsOf(runs)).toMatch(/L2 writes\|of peak\|1 MB\|71%.*Shared stores\|128 kB/);
  expect(textsOf(runs, 'speed-of-light')).toContain('72.5%');
});
