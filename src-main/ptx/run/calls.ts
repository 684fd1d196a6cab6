/** Calls and returns. Each routine has registers of its own, so only a recursive call needs to save any. */
import { lowestLane } from '../../trace/bits';
import { SUMMARY } from '../compile/memory/summary';
import { KernelFault } from '../machine/fault';
import { groupLanes, LANES, lanesOf } from '../machine/lanes';
import { readWord } from '../machine/ports';
import type { CallControl, Routine } from '../program/model';
import { readPlace, writePlace } from '../program/places';
import type { Frame, Path } from './path';
import type { RunningWarp as Warp } from './warp';

const MAX_CALL_DEPTH = 1024;

function isActive(routine: Routine, frame: Frame | undefined): boolean {
  for (let at = frame; at; at = at.caller) if (at.routine === routine) return true;
  return false;
}

function saveRegisters({ registers, launch, base }: Warp, routine: Routine): Int32Array[] {
  const slots = launch.code.file.ofRoutines.get(routine) ?? [];
  return slots.map(({ offset, stride }) =>
    registers.s32.slice((base + offset) / 4, (base + offset + stride * LANES) / 4),
  );
}

function restoreRegisters(
  { registers, launch, base }: Warp,
  routine: Routine,
  saved: Int32Array[],
  lanes: number[],
): void {
  launch.code.file.ofRoutines.get(routine)?.forEach(({ offset, stride, summary }, slot) => {
    const width = stride / 4;
    if (summary !== undefined) registers.s32[(base + summary + SUMMARY.lanes) / 4] = 0;
    for (const lane of lanes)
      for (let at = lane * width; at < (lane + 1) * width; at++)
        registers.s32[(base + offset) / 4 + at] = saved[slot][at];
  });
}

function enter(warp: Warp, path: Path, mask: number, routine: Routine, control: CallControl): void {
  const { frame: caller, segment: callSite } = path;
  const start = caller.end;
  const frame: Frame = {
    routine,
    caller,
    callSite,
    depth: caller.depth + 1,
    start,
    end: start + routine.frameBytes,
    saved: isActive(routine, caller) ? saveRegisters(warp, routine) : undefined,
  };
  if (frame.depth > MAX_CALL_DEPTH || frame.end > warp.stackLimit) {
    const what = `runs out of stack when it calls ${routine.name}, ${frame.depth} calls deep`;
    throw new KernelFault('stack-overflow', warp, lowestLane(mask), what);
  }
  warp.growStack(frame.end);
  const lanes = lanesOf(mask);
  const values = control.arguments.map((place) => readPlace(warp, caller, place, lanes, warp.slotOf));
  routine.parameters.forEach((place, at) => writePlace(warp, frame, place, lanes, values[at] ?? [], warp.slotOf));
  warp.move(path, mask, frame, routine.segments[0]);
}

export function call(warp: Warp, path: Path, control: CallControl): void {
  const { callee } = control;
  const { program, image } = warp.launch;
  const names =
    'name' in callee
      ? new Map([[callee.name, path.mask]])
      : groupLanes(path.mask, (lane) => image.functionAt(readWord(warp, callee.pointer, lane)));
  for (const [name, mask] of names) {
    const routine = program.routines.get(name);
    if (!routine) throw new KernelFault('invalid-jump', warp, lowestLane(mask), 'calls a pointer that is no function');
    enter(warp, path, mask, routine, control);
  }
}

export function returnFrom(warp: Warp, path: Path): void {
  const { frame, mask } = path;
  const { routine, caller, callSite, saved } = frame;
  if (!caller || callSite?.control?.kind !== 'call') throw new Error('a return with no call');
  const lanes = lanesOf(mask);
  const values = routine.results.map((place) => readPlace(warp, frame, place, lanes, warp.slotOf));
  if (saved) restoreRegisters(warp, routine, saved, lanes);
  callSite.control.results.forEach((place, at) =>
    writePlace(warp, caller, place, lanes, values[at] ?? [], warp.slotOf),
  );
  // Seen from the call, what follows it may be the head of a loop.
  path.frame = caller;
  path.segment = callSite;
  warp.move(path, mask, caller, callSite.next);
}
