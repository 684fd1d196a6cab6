/**
 * The read ports of a sub-core's registers. Even and odd registers are in a bank each, and a bank gives one register a
 * cycle. An instruction books its reads within three cycles, and holds up all behind it until it can.
 */
import { BANK_BITS, BANK_MASK, READ_WINDOW_CYCLES } from '../../codes';

/** A state has, as a demand has, two bits for each bank: its bookings in the next two cycles. */
const PAIR_BITS = 2 * BANK_BITS;
const PAIR_MASK = 15;
const SECOND_CYCLES = 0b1010;
const NO_ROOM = -1;

/** A lone read takes the first free cycle, and several take the last ones. That fits a card within 3% on random code. */
function booked(busy: i32, reads: i32): i32 {
  let left = reads;
  for (let i = 0; i < READ_WINDOW_CYCLES && left > 0; i++) {
    const cycle = 1 << (reads === 1 ? i : READ_WINDOW_CYCLES - 1 - i);
    if ((busy & cycle) === 0) left--;
    busy |= cycle;
  }
  return left > 0 ? NO_ROOM : busy;
}

/** The cycles that the instruction waits, above the state a cycle after it has gone. */
function stepOf(state: i32, demand: i32): i32 {
  let even = NO_ROOM;
  let odd = NO_ROOM;
  let waited = -1;
  while (even === NO_ROOM || odd === NO_ROOM) {
    waited++;
    even = booked((state & BANK_MASK) >> waited, demand & BANK_MASK);
    odd = booked(state >> (BANK_BITS + waited), demand >> BANK_BITS);
  }
  return (waited << PAIR_BITS) | (even >> 1) | ((odd >> 1) << BANK_BITS);
}

/** By state and demand. */
const STEPS = new StaticArray<u8>(1 << (2 * PAIR_BITS));
for (let at = 0; at < STEPS.length; at++) STEPS[at] = u8(stepOf(at >> PAIR_BITS, at & PAIR_MASK));

export class RegisterPorts {
  private state: i32 = 0;

  /** Returns the cycles for which the instruction must wait. The sub-core has issued nothing for `idleCycles`. */
  book(demand: i32, idleCycles: i32): i32 {
    const aged = idleCycles === 1 ? (this.state & SECOND_CYCLES) >> 1 : 0;
    const step: i32 = STEPS[((idleCycles === 0 ? this.state : aged) << PAIR_BITS) | demand];
    this.state = step & PAIR_MASK;
    return step >> PAIR_BITS;
  }
}
