/** A warp's turn: compiled code runs its paths, and what that code cannot do by itself is done here. */
import { lowestLane } from '../../trace/bits';
import { ENDED, GATHERING, type Host, REASON_BITS } from '../compile/host';
import { KernelFault } from '../machine/fault';
import { groupLanes } from '../machine/lanes';
import { ADDRESSES, RUNNING } from '../machine/layout';
import { type Port, readWord } from '../machine/ports';
import type { Control } from '../program/model';
import type { Barriers } from './barriers';
import { call, returnFrom } from './calls';
import { gather, passesWait, restoreMeeting, takeMeeting } from './gates';
import { spend } from './limits';
import type { Path } from './path';
import type { RunningWarp } from './warp';

const MOST = 2 ** 30;
/** The warp whose code is running. A turn is never interrupted, so one serves all launches. */
let running: RunningWarp | undefined;

function callBack(number: number, lanes: number, waits: boolean): number {
  const warp = running as RunningWarp;
  const { path } = warp;
  const { run, segment, step, isWanted } = warp.launch.code.callbacks[number];
  if (path.segment !== segment) path.rank = segment.rank;
  path.segment = segment;
  path.step = step;
  warp.isWanted = isWanted;
  const gate = waits ? segment.steps[step].gate : undefined;
  if (gate?.kind === 'wait' && !passesWait(warp, path, gate, lanes)) return 0;
  run(warp, lanes);
  return 1;
}

export const HOST: Host = {
  callBack: (number, lanes) => callBack(number, lanes, false),
  tryCallBack: (number, lanes) => callBack(number, lanes, true),
  noteAddresses(slot, isWide) {
    const { recorder, registers } = running as RunningWarp;
    recorder.noteAddresses(slot, registers.s32, ADDRESSES / 4, isWide ? 2 : 1, isWide !== 0);
  },
  noteStrided: (slot, low, high, stride) => (running as RunningWarp).recorder.noteStrided(slot, low, high, stride),
  recordSegment(id, mask, continues) {
    const { recorder, launch } = running as RunningWarp;
    recorder.end(launch.program.segments[id], mask, continues !== 0);
  },
};

function nextPath(warp: RunningWarp): Path | undefined {
  let best: Path | undefined;
  for (const path of warp.paths) {
    if (path.state !== 'ready') continue;
    if (!best || (path.frame.depth - best.frame.depth || best.rank - path.rank) > 0) best = path;
  }
  return (
    best ??
    (warp.paths.length > 0 && warp.paths.some(({ meeting }) => meeting) && gather(warp) ? nextPath(warp) : undefined)
  );
}

/** Twice the rank that the path may not reach without being looked at. Near a path that waits, that is any. */
function stopRankOf({ paths }: RunningWarp, path: Path): number {
  let rank = MOST;
  for (const other of paths) {
    if (other === path || (other.state === 'ready' && other.frame !== path.frame)) continue;
    rank = Math.min(rank, other.state === 'ready' ? 2 * other.rank : -1);
  }
  return rank;
}

/** Runs the path for as long as compiled code can, and says whether it has come to the end of a segment. */
function runCode(warp: RunningWarp, path: Path): boolean {
  const { code } = warp.launch;
  const words = warp.registers.s32;
  words[RUNNING.budget >> 2] = warp.budget = Math.min(warp.stopAt - warp.executed, MOST);
  words[RUNNING.stopRank >> 2] = warp.paths.length === 1 ? MOST : stopRankOf(warp, path);
  words[RUNNING.live >> 2] = warp.live;
  words[RUNNING.frameStart >> 2] = path.frame.start;
  if (path.meeting) restoreMeeting(warp.registers, path.meeting);
  path.meeting = undefined;
  warp.path = path;
  warp.recorder.firstStep = path.step;
  const status = code.run(path.piece < 0 ? path.segment.id : path.piece, warp.base, path.mask);
  const [piece, reason] = [status >> REASON_BITS, status & ((1 << REASON_BITS) - 1)];
  const { segment, step } = code.pieces[piece];
  warp.executed = warp.clock;
  if (path.segment !== segment) path.rank = segment.rank;
  path.segment = segment;
  path.step = reason === ENDED ? segment.steps.length : step;
  if (reason === ENDED) return true;
  warp.recorder.endPart(segment, path.mask, step);
  path.piece = piece;
  path.state = reason === GATHERING ? 'gathering' : 'waiting';
  if (reason === GATHERING) path.meeting = takeMeeting(warp.registers);
  return false;
}

function jumpByIndex(warp: RunningWarp, path: Path, index: Port): void {
  const { targets } = path.segment;
  for (const [choice, mask] of groupLanes(path.mask, (lane) => readWord(warp, index, lane) >>> 0)) {
    const what = `jumps to entry ${choice} of a table of ${targets.length}`;
    if (choice >= targets.length) throw new KernelFault('invalid-jump', warp, lowestLane(mask), what);
    warp.move(path, mask, path.frame, targets[choice]);
  }
}

/** Carries out the control at the end of the path's segment. */
function leave(warp: RunningWarp, path: Path, control: Control | undefined, barriers: Barriers): void {
  const { segment, frame } = path;
  const taking = warp.registers.s32[RUNNING.taken >> 2];
  if (!control || taking === 0) return warp.move(path, path.mask, frame, segment.next);
  warp.move(path, path.mask & ~taking, frame, segment.next);
  switch (control.kind) {
    case 'jump':
      return control.index
        ? jumpByIndex(warp, path, control.index)
        : warp.move(path, taking, frame, segment.targets[0]);
    case 'call':
      return call(warp, path, control);
    case 'return':
      return returnFrom(warp, path);
    case 'barrier':
      return barriers.reach(warp, path, control);
    case 'exit':
      warp.live &= ~path.mask;
      if (warp.live === 0) warp.paths.pop();
      else warp.paths.splice(warp.paths.indexOf(path), 1);
      warp.advanced = true;
      return barriers.noteExit(warp, segment);
  }
}

function runPaths(warp: RunningWarp, first: Path, barriers: Barriers): void {
  for (let path: Path | undefined = first; path;) {
    warp.hasGoneBack = false;
    const hasEnded: boolean = runCode(warp, path);
    const control: Control | undefined = hasEnded ? path.segment.control : undefined;
    if (hasEnded) leave(warp, path, control, barriers);
    const isBarrier = control?.kind === 'barrier';
    if (isBarrier && warp.stopsAtBarrier && warp.paths.length === 1) return;
    if (warp.executed >= warp.stopAt && (warp.hasGoneBack || isBarrier || control?.kind === 'call')) {
      warp.advanced ||= warp.paths.some(({ state }) => state === 'ready');
      return;
    }
    path = nextPath(warp);
  }
}

/** Runs until every path waits or the turn is over, and says whether anything came of it. */
export function runTurn(warp: RunningWarp, barriers: Barriers): boolean {
  const { recorder, launch, executed } = warp;
  warp.advanced = false;
  for (const path of warp.paths) if (path.state === 'spinning' || path.state === 'waiting') path.state = 'ready';
  const path = nextPath(warp);
  if (!path) return false;
  recorder.switchTo(warp.block.outlet, warp.index);
  launch.enter();
  running = warp;
  try {
    runPaths(warp, path, barriers);
  } catch (error) {
    // The partial run holds all that came before a fault.
    const { segment, mask, step } = warp.path;
    if (error instanceof KernelFault && step < segment.steps.length) recorder.endPart(segment, mask, step);
    throw error;
  } finally {
    running = undefined;
  }
  if (!recorder.isRecording) recorder.skippedInstructions += warp.executed - executed;
  spend(warp, warp.executed - executed);
  return warp.advanced;
}
