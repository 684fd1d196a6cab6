import { MAX_BUSY_CYCLES, NEVER, TURN_CYCLES } from '../time';
import { Sm } from './core/sm';
import { sooner, ticksOf } from './cycles';
import * as gpu from './gpu';
import * as host from './host';
import { Launch, Seat } from './launch';
import { Calendar } from './memory/calendar';
import { interconnect } from './memory/interconnect';

/** The SMs and the memory system, with the launches that they are running. L2 lasts from one busy period to the next. */
export class Chip {
  /** Every SM has been run up to this cycle. */
  now: i32 = 0;
  /** The cycle from which the SMs have run at their clock for tensor work. */
  slowedAt: i32 = NEVER;
  private turns: i32 = 0;
  private readonly running: Launch[] = [];
  private readonly freeSeats: Seat[] = [];
  /** Made when first given a block. */
  private readonly sms: StaticArray<Sm | null> = new StaticArray<Sm | null>(gpu.sm.count);
  /** Those that have had a block in this busy period. */
  private readonly busySms: Sm[] = [];
  /** Where blocks are handed to the SMs. */
  private readonly blockPort: Calendar = new Calendar(1);

  /** Nothing issues before this cycle. */
  get nextCycle(): i32 {
    let next = NEVER;
    for (let i = 0; i < this.busySms.length; i++) next = sooner(next, this.busySms[i].nextCycle);
    return next;
  }

  /** On an idle GPU, this begins a busy period at cycle 0. `codePlace` tells one kernel's code from another's in L2. */
  admit(startCycle: i32, codePlace: i32, l1Bytes: i32, sharedBase: f64, localBase: f64): Launch {
    if (this.running.length === 0) this.restartClock();
    interconnect.l2.takeInHostCopies();
    const seat = this.freeSeats.length > 0 ? (this.freeSeats.pop() as Seat) : new Seat(this.running.length);
    const launch = new Launch(seat, startCycle, l1Bytes, sharedBase, localBase);
    for (let i = 0; i < seat.clusterCode.length; i++)
      seat.clusterCode[i].beginLaunch(codePlace, startCycle, launch.traffic);
    this.running.push(launch);
    return launch;
  }

  /** For a launch that has ended. */
  dismiss(launch: Launch): void {
    this.running.splice(this.running.indexOf(launch), 1);
    for (let i = 0; i < launch.tenancies.length; i++) launch.tenancies[i].sm.dismiss(launch.tenancies[i]);
    if (launch.patterns.length > 0) launch.seat.forgetPatterns();
    this.freeSeats.push(launch.seat);
  }

  busySm(id: i32): Sm {
    const known = this.sms[id];
    const sm = known ? known : new Sm(id);
    this.sms[id] = sm;
    if (!sm.isBusy) {
      sm.restartClock();
      this.busySms.push(sm);
    }
    return sm;
  }

  /** Returns when a block that is ready at `earliest` starts. */
  bookBlockStart(earliest: i32): i32 {
    return this.blockPort.book(0, earliest, ticksOf(gpu.launch.blockInterval));
  }

  /** Runs each SM through the next turn in which any has work. */
  runTurn(): void {
    const from = this.nextCycle;
    if (from === NEVER) return;
    if (from > MAX_BUSY_CYCLES) host.tooLong();
    const sms = this.busySms;
    const end = (this.now = from - (from % TURN_CYCLES) + TURN_CYCLES);
    // An SM that runs earlier books the memory system first, so the order alternates.
    if (this.turns++ % 2 === 0) for (let i = 0; i < sms.length; i++) sms[i].runUntil(end);
    else for (let i = sms.length - 1; i >= 0; i--) sms[i].runUntil(end);
    interconnect.l2.dram.waits.update(end);
    if (this.slowedAt === NEVER) this.followClock();
  }

  private restartClock(): void {
    this.now = this.turns = 0;
    this.slowedAt = NEVER;
    if (gpu.launch.coldCaches) interconnect.l2.empty();
    interconnect.restartClock();
    for (let i = 0; i < this.busySms.length; i++) this.busySms[i].isBusy = false;
    this.busySms.length = 0;
    this.blockPort.clear();
  }

  private followClock(): void {
    for (let i = 0; i < this.running.length; i++) if (this.running[i].hasSlowedClock) this.slowedAt = this.now;
    if (this.slowedAt !== NEVER) interconnect.times.setClock(gpu.clocks.tensorFactor);
  }
}
