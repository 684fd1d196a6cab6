import { sum } from '../collections';
import { OPCODE_CLASSES, opcodeClass } from '../opcodes';
import { columns, stackedBars } from './bars';
import { byKernel, runRows } from './by-part';
import { type Chart, runKey } from './chart';
import type { ChartSubject } from './subject';
import { partColor } from './theme';

const WARP_SIZE = 32;

function opcodeMix(subject: ChartSubject): Chart[] {
  const runs = subject.runs.filter((run) => run.opcodes);
  if (runs.length === 0) return [];
  const shares = runs.map((run) => {
    const counts = Object.entries(run.opcodes ?? {});
    const total = sum(counts, ([, count]) => count) || 1;
    const byClass = Map.groupBy(counts, ([opcode]) => opcodeClass(opcode));
    return OPCODE_CLASSES.map((name) => sum(byClass.get(name) ?? [], ([, count]) => count) / total);
  });
  return [
    {
      id: 'opcode-mix',
      title: 'Opcode mix',
      caption: 'The share of each class among the instructions executed.',
      wide: true,
      draw: (canvas) =>
        stackedBars(canvas, {
          categories: runRows(runs, canvas.theme),
          series: OPCODE_CLASSES.map((name, at) => ({
            name,
            color: partColor(canvas.theme, at),
            values: shares.map((own) => own[at]),
          })),
          scale: { name: 'Share of instructions', unit: 'fraction', max: 1 },
        }),
    },
  ];
}

function activeLanes(subject: ChartSubject): Chart[] {
  const runs = subject.runs.filter((run) => run.activeLanes);
  if (runs.length === 0) return [];
  return [
    {
      id: 'active-lanes',
      title: 'Active lanes',
      caption: 'Warp instructions by the lanes that ran them. Fewer than 32 means divergence or predication.',
      draw: (canvas) =>
        columns(canvas, {
          categories: Array.from({ length: WARP_SIZE + 1 }, (_, lanes) => ({ name: String(lanes) })),
          categoryName: 'Active lanes',
          labelEvery: 4,
          series: runs.map((run) => {
            const counts = run.activeLanes ?? [];
            const total = sum(counts, (count) => count) || 1;
            return { ...runKey(run, canvas.theme), values: counts.map((count) => count / total) };
          }),
          scale: { name: 'Share of warp instructions', unit: 'fraction' },
        }),
    },
  ];
}

export function instructionCharts(subject: ChartSubject): Chart[] {
  const threadLevelOnly = subject.runs.some(({ metrics }) => metrics.threadInstructions && !metrics.warpInstructions);
  return [
    ...opcodeMix(subject),
    ...byKernel(subject, 'warpInstructions'),
    ...(threadLevelOnly ? byKernel(subject, 'threadInstructions') : []),
    ...(subject.runs.some((run) => run.activeLanes) ? activeLanes(subject) : byKernel(subject, 'laneEfficiency')),
  ];
}
