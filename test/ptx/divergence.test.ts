import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { executeBody } from './support';

/** Statements that mix a number into a thread's state, or jump anywhere while the thread has fuel. */
const programs = fc.array(
  fc.oneof(
    fc.record({ mix: fc.nat(99) }),
    fc.record({ bit: fc.nat(6), target: fc.nat(12), negated: fc.boolean() }),
    fc.record({ leave: fc.nat(6) }),
  ),
  { minLength: 1, maxLength: 12 },
);

function textOf(program) {
  const test = (bit) => `and.b32 %r3, %r1, ${1 << bit}; setp.ne.u32 %p1, %r3, 0;`;
  const lines = program.map(({ mix, bit, target, negated, leave }, at) => {
    if (mix !== undefined) return `L${at}: mad.lo.s32 %r1, %r1, 5, ${mix}; st.global.u32 [%rd1], %r1;`;
    if (leave !== undefined) return `L${at}: ${test(leave)} @%p1 bra L${program.length};`;
    const fuel = `sub.s32 %r2, %r2, 1; setp.gt.and.s32 %p2, %r2, 0, ${negated ? '!' : ''}%p1;`;
    return `L${at}: ${test(bit)} ${fuel} @%p2 bra L${target % program.length};`;
  });
  return `mov.u32 %r1, %r0; mov.u32 %r2, 20;\n${lines.join('\n')}\nL${program.length}: activemask.b32 %r4; st.global.u32 [%rd1+128], %r4;`;
}

function runAlone(program, thread) {
  let [state, fuel] = [thread, 20];
  for (let at = 0; at < program.length;) {
    const { mix, bit, target, negated, leave } = program[at++];
    if (mix !== undefined) state = (Math.imul(state, 5) + mix) | 0;
    else if (leave !== undefined) at = (state >> leave) & 1 ? Infinity : at;
    else if (--fuel > 0 && Boolean((state >> bit) & 1) !== negated) at = target % program.length;
  }
  return state;
}

test('in any flow graph, each lane computes what it would alone, and all meet at the end', async () => {
  await fc.assert(
    fc.asyncProperty(programs, async (program) => {
      const { values } = await executeBody(textOf(program));
      const alone = Array.from({ length: 32 }, (_, thread) => runAlone(program, thread));
      expect(values('data')).toEqual([...alone, ...Array(32).fill(-1)]);
    }),
    { seed: 7, numRuns: 80 },
  );
});
