/** The built-ins of AssemblyScript that the chip uses, for `tsc`. Its own declarations clash with those of JavaScript. */

type i32 = number;
type i64 = number;
type u8 = number;
type f64 = number;
type usize = number;

declare function i32(value: number): i32;
declare function u8(value: number): u8;
declare function u32(value: number): number;
declare function i64(value: number): i64;
declare function f64(value: number): f64;
declare function popcnt(bits: i32): i32;
declare function ctz(bits: i32): i32;
declare function clz(bits: i32): i32;
declare function min(a: number, b: number): number;
declare function max(a: number, b: number): number;
/** An object as its address, or the reverse. */
declare function changetype<To>(value: unknown): To;
/** Frees all objects that no global leads to. Those that only a local variable holds are freed too. */
declare function __collect(): void;

declare const memory: {
  copy(to: usize, from: usize, bytes: usize): void;
};

/** An array of fixed length, which begins as zeros and lies directly at its address. */
declare class StaticArray<Item> {
  constructor(length: i32);
  readonly length: i32;
  [index: number]: Item;
  fill(value: Item, start?: i32, end?: i32): this;
}

interface Int32Array {
  /** In the chip alone: the address of the first element. */
  readonly dataStart: usize;
}
