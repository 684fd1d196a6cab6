export function gcd(a: number, b: number): number {
  return b === 0 ? a : gcd(b, a % b);
}

/** Each prime of a number with its exponent, smallest first. */
export function primePowers(whole: number): [prime: number, exponent: number][] {
  const powers: [number, number][] = [];
  let rest = whole;
  for (let prime = 2; prime * prime <= rest; prime++) {
    let exponent = 0;
    for (; rest % prime === 0; rest /= prime) exponent++;
    if (exponent > 0) powers.push([prime, exponent]);
  }
  return rest > 1 ? [...powers, [rest, 1]] : powers;
}

const knownDivisors = new Map<number, readonly number[]>();

/** In ascending order. A fraction has none. */
export function divisorsOf(whole: number): readonly number[] {
  let divisors = knownDivisors.get(whole);
  if (!divisors) {
    let found = Number.isInteger(whole) ? [1] : [];
    for (const [prime, exponent] of primePowers(whole)) {
      found = found.flatMap((divisor) => Array.from({ length: exponent + 1 }, (_, power) => divisor * prime ** power));
    }
    knownDivisors.set(whole, (divisors = found.sort((a, b) => a - b)));
  }
  return divisors;
}
