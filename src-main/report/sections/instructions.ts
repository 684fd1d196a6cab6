import { launchLabel } from '../../../src-shared/charts/timeline-charts';
import { maxBy, sum, topBy } from '../../../src-shared/collections';
import { ABSENT, formatPc } from '../../../src-shared/format';
import type { AlignedLaunch } from '../../../src-shared/selection/scope';
import { STALL_REASON_KEYS, STALL_REASONS } from '../../../src-shared/stalls';
import type { Table } from '../document';
import type { Selection } from '../selection';
import { columns, table, textCell, valueCell } from './cells';

const MOST_INSTRUCTIONS = 12;

/** Where the warps of the costliest launch wait, in the first run that was timed instruction by instruction. */
export function hotInstructions(selection: Selection, launch: AlignedLaunch | undefined): Table[] {
  const { runs, labels, loadDetails } = selection;
  const position = runs.findIndex(
    (run, at) => run.kind === 'simulated' && typeof launch?.kernelIndices[at] === 'number',
  );
  const kernelIndex = launch?.kernelIndices[position] ?? null;
  const listing = kernelIndex === null ? undefined : loadDetails(runs[position].id, kernelIndex)?.listing;
  const stalls = listing?.stalls;
  if (!launch || kernelIndex === null || !stalls) return [];
  const waits = listing.pc.map((_, row) => sum(STALL_REASON_KEYS, (reason) => stalls[reason]?.[row]));
  const total = sum(waits, Number);
  return table({
    title: 'Where warps wait',
    caption: `The instructions that warps wait longest to issue in ${labels[position]}: ${launchLabel(launch)}.`,
    columns: columns(
      'PC',
      ...(listing.line ? ['Line#'] : []),
      'Instruction',
      'Executions#',
      'Lanes#',
      'Share of time#',
      'Main reason',
    ),
    rows: topBy([...waits.keys()], MOST_INSTRUCTIONS, (row) => waits[row]).map((row) => [
      { text: formatPc(listing.pc[row]) },
      ...(listing.line ? [{ text: String(listing.line[row] || ABSENT) }] : []),
      textCell(listing.text[row]),
      valueCell(listing.executions[row]),
      valueCell(listing.lanes[row] / listing.executions[row]),
      valueCell(waits[row] / total, 'fraction'),
      { text: STALL_REASONS[maxBy(STALL_REASON_KEYS, (reason) => stalls[reason]?.[row] ?? 0) ?? 'misc'].label },
    ]),
  });
}
