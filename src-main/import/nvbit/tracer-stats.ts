/** The `stats.csv` that Accel-Sim's tracer, an NVBit tool, writes beside its traces. */
import type { EngineContext, RunDraft } from '../../engine';
import { bracketsOpenedIn } from '../../naming/brackets';
import { totalExtras } from '../common/extras';
import { launchOf } from '../common/launch';
import { TRACER_STATS_HEADER } from '../marks';
import type { ParsedKernel, Results } from '../common/results';
import type { Source } from '../../io/source';
import { Row, TableParser } from '../common/table';
import { readLog } from '../common/log';

/** A demangled name is written with its commas and no quotes. They all lie within its brackets. */
function withWholeName(row: Row): Row {
  const { table, cells } = row;
  const at = table.column('kernel mangled name');
  let end = at;
  for (let open = 0; end < cells.length && (end === at || open > 0); end++) open += bracketsOpenedIn(cells[end]);
  return new Row(table, cells.toSpliced(at, end - at, cells.slice(at, end).join(', ')), row.line);
}

function kernelOf(row: Row): ParsedKernel | undefined {
  const name = row.text('kernel mangled name');
  const warpInstructions = row.number('total_insts');
  const hasStrayCells = row.cells.slice(row.table.headings.length).some(Boolean);
  if (!row.isWhole || hasStrayCells || !name || warpInstructions === undefined) return undefined;
  const traced = row.number('total_reported_insts');
  return {
    name,
    metrics: { warpInstructions },
    launch: launchOf({ grid: row.size('grid_dim'), block: row.size('block_dim') }),
    extras: traced === undefined ? undefined : { total_reported_insts: { value: traced } },
  };
}

export function read(source: Source, context: EngineContext): Promise<RunDraft[]> {
  const kernels: ParsedKernel[] = [];
  const row = (cells: Row): boolean => {
    const kernel = kernelOf(withWholeName(cells));
    if (kernel) kernels.push(kernel);
    return !!kernel || !cells.cells.some((cell) => /^kernel-?\d/i.test(cell));
  };
  const finish = (): Results[] => [
    {
      format: 'accel-sim-stats',
      kind: 'traced',
      kernels,
      extras: totalExtras(kernels, () => true),
      diagnostics:
        kernels.length > 0
          ? []
          : [{ severity: 'warning', code: 'no-kernels', message: 'The tracer saw no kernel finish.' }],
      provenance: { tool: 'Accel-Sim tracer' },
    },
  ];
  return readLog(source, context, new TableParser(source.path, { header: TRACER_STATS_HEADER, row, finish }));
}
