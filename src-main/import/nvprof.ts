/** `nvprof --csv`: the summary, the GPU trace, and metrics or events by launch or by kernel. */
import { entryOf } from '../../src-shared/collections';
import type { Metrics } from '../../src-shared/metrics';
import type { Extra } from '../../src-shared/run';
import type { EngineContext, RunDraft } from '../engine';
import { Activities, measure, spreadOf } from './activities';
import { type Counters, extrasOf, totalExtras } from './extras';
import { launchOf } from './launch';
import { NVPROF_HEADER } from './marks';
import type { ParsedKernel, Results } from './results';
import type { Source } from './source';
import { type Row, type Table, TableParser, type TableReader } from './text/csv';
import { readLog } from './text/log';
import { inBaseUnit } from './text/units';
import { productOf, sumOf } from './unknowns';

const KILO = 1024;
const TRANSACTION_BYTES = 32;
const NOT_COUNTERS = ['Device', 'Context', 'Stream', 'Kernel', 'Correlation_ID'];
const RATE = /_per_|ipc$|_(efficiency|rate|throughput|utilization|occupancy|overhead|activity)$|^stall_/;
/** Units are glued to the values of a summary, and a level of utilization reads `Low (1)`. */
const GLUED = /^(?:[A-Za-z]+ \((\d+)\)|([-\d.,]+(?:e[-+]\d+)?) ?(%|[A-Za-z/]*))$/;

function isCount(name: string): boolean {
  return !RATE.test(name);
}

function counterOf(row: Row, position: number): Extra | undefined {
  const [, level, number = '', unit] = GLUED.exec(row.cells[position] ?? '') ?? [];
  const value = row.numberAt(position, level ?? number);
  return value === undefined ? undefined : inBaseUnit(value, unit || row.table.units[position], KILO);
}

function metricsOf(counters: Counters): Metrics {
  const value = (name: string): number | undefined => counters.get(name)?.value;
  const bytes = (what: string): number | undefined =>
    value(`dram_${what}_bytes`) ?? productOf(value(`dram_${what}_transactions`), TRANSACTION_BYTES);
  const flops = ['sp', 'dp', 'hp'].flatMap((precision) => value(`flop_count_${precision}`) ?? []);
  return {
    warpInstructions: value('inst_executed'),
    threadInstructions: value('not_predicated_off_thread_inst_executed'),
    laneEfficiency: productOf(value('warp_nonpred_execution_efficiency'), 1 / 100),
    achievedOccupancy: value('achieved_occupancy'),
    flops: flops.length > 0 ? sumOf(...flops) : undefined,
    dramBytesRead: bytes('read'),
    dramBytesWritten: bytes('write'),
    l2ReadSectors: value('l2_tex_read_transactions'),
    l2HitRate: productOf(value('l2_tex_read_hit_rate'), 1 / 100),
  };
}

function timedKernel(row: Row, name: string, durationNs: number): ParsedKernel {
  return {
    name,
    metrics: { durationNs },
    calls: row.number('Calls'),
    extras: spreadOf(row),
    launch: launchOf({
      grid: row.size('Grid'),
      block: row.size('Block'),
      registers: row.number('Registers Per Thread'),
      sharedBytes: sumOf(...['Static SMem', 'Dynamic SMem'].map((column) => measure(row, [column], KILO)?.value)),
      stream: row.text('Stream'),
    }),
  };
}

class NvprofTableReader implements TableReader {
  readonly header = NVPROF_HEADER;
  /** The tables of events and of metrics describe the same kernels, and so share a run. */
  private readonly runs = new Map<Table | 'summary', Activities>();
  private readonly counters = new Map<ParsedKernel, Counters>();
  private readonly summarised = new Map<string, Counters>();
  /** Old releases list API calls in a table of their own, which only the line above it tells apart. */
  private apiCallsFollow = false;

  row(row: Row): boolean {
    const { table } = row;
    if (/^=[=\d]+ API calls/.test(row.cells[0])) this.apiCallsFollow = true;
    if (/^=[=\d]+ Profiling result/.test(row.cells[0])) this.apiCallsFollow = false;
    if (this.apiCallsFollow) return true;
    const name = row.text('Name') ?? row.text('Kernel');
    if (!name && row.isWhole && row.cells.every((cell) => /^[%A-Za-zμ/]{0,8}$/.test(cell))) table.units = row.cells;
    if (!name || !row.isWhole) return !this.looksLikeRow(row);
    if (table.has('Invocations')) this.summaryRow(row, name);
    else if (table.has('Kernel')) this.launchRow(row, name);
    else {
      const durationNs = measure(row, ['Time', 'Duration'])?.value;
      const isOnGpu =
        /^gpu/i.test(row.text('Type') ?? 'GPU') &&
        !(table.has('Start') && !row.text('Stream') && !name.startsWith('['));
      if (durationNs !== undefined && isOnGpu) this.runOf(table, row).add(timedKernel(row, name, durationNs));
    }
    return true;
  }

  finish(): Results[] {
    for (const [kernel, counters] of this.counters)
      Object.assign(kernel, { metrics: metricsOf(counters), extras: extrasOf(counters) });
    return [...this.runs.values()].map((run) => {
      const results = run.results('nvprof-csv', 'nvprof');
      return this.counters.has(run.kernels[0]) ? { ...results, extras: totalExtras(run.kernels, isCount) } : results;
    });
  }

  private looksLikeRow(row: Row): boolean {
    const [first] = row.cells;
    return row.table.has('Kernel') ? / \(\d+\)$/.test(first) : /^(GPU activities|[\d.,]+)$/.test(first ?? '');
  }

  private runOf(key: Table | 'summary', row: Row): Activities {
    const run = entryOf(this.runs, key, () => new Activities());
    run.device ??= row.text('Device');
    return run;
  }

  private addCounted(run: Activities, kernel: ParsedKernel): Counters {
    const counters: Counters = new Map();
    run.add(kernel);
    this.counters.set(kernel, counters);
    return counters;
  }

  private launchRow(row: Row, name: string): void {
    const { table } = row;
    const counters = this.addCounted(this.runOf(table, row), {
      name,
      metrics: {},
      launch: launchOf({ stream: row.text('Stream') }),
    });
    const skipped = new Set(NOT_COUNTERS.map((column) => table.column(column)));
    table.headings.forEach((heading, at) => {
      const counter = skipped.has(at) ? undefined : counterOf(row, at);
      if (counter) counters.set(heading, counter);
    });
  }

  private summaryRow(row: Row, name: string): void {
    const [calls, counterName] = [row.number('Invocations'), row.text('Metric Name') ?? row.text('Event Name')];
    if (calls === undefined || !counterName) return;
    const key = `${row.text('Device')} ${name}`;
    const counters = entryOf(this.summarised, key, () =>
      this.addCounted(this.runOf('summary', row), { name, metrics: {}, calls }),
    );
    const mean = counterOf(row, row.table.column('Avg'));
    if (mean)
      counters.set(
        counterName,
        isCount(counterName) ? { ...mean, value: row.number('Total') ?? mean.value * calls } : mean,
      );
  }
}

export function read(source: Source, context: EngineContext): Promise<RunDraft[]> {
  return readLog(source, context, new TableParser(source.path, new NvprofTableReader()));
}
