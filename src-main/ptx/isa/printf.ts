/** C's `printf` formats, as a kernel may use them. */
import { isNegative } from '../numeric/doubles';

/** Each call takes the next argument. */
export interface PrintfArguments {
  integer(isLong: boolean): bigint;
  double(): number;
  string(): string;
}

interface Specifier {
  flags: string;
  precision: number | undefined;
  bits: number;
}

/** A sign or a prefix, before which zeros may not go, and the digits. */
type Conversion = (values: PrintfArguments, specifier: Specifier) => [prefix: string, body: string];

const SPECIFIER = /%([-+ #0]*)(\d+|\*)?(?:\.(\d*|\*))?(hh|h|ll|l|z|j|t|L)?([diuoxXcspfFeEgG%])/g;
const BITS: Record<string, number> = { hh: 8, h: 16, '': 32 };
const MAX_WIDTH = 100;

function signOf(negative: boolean, flags: string): string {
  return negative ? '-' : flags.includes('+') ? '+' : flags.includes(' ') ? ' ' : '';
}

function unsigned(radix: number, prefix: string): Conversion {
  return (values, { flags, precision = 1, bits }) => {
    const value = BigInt.asUintN(bits, values.integer(bits === 64));
    return [value && flags.includes('#') ? prefix : '', value.toString(radix).padStart(precision, '0')];
  };
}

const signed: Conversion = (values, { flags, precision = 1, bits }) => {
  const value = BigInt.asIntN(bits, values.integer(bits === 64));
  return [signOf(value < 0n, flags), `${value < 0n ? -value : value}`.padStart(precision, '0')];
};

/** C rounds the exact value, and a tie to even; `toFixed` and its kin round a tie up. */
function digitsOf(size: number, options: Intl.NumberFormatOptions): string {
  const format = new Intl.NumberFormat('en-US', { useGrouping: false, roundingMode: 'halfEven', ...options });
  return format.format(size.toPrecision(100) as `${number}`);
}

function fixed(size: number, precision: number): string {
  return digitsOf(size, { minimumFractionDigits: precision, maximumFractionDigits: precision });
}

function exponential(size: number, precision: number): string {
  const options = { minimumFractionDigits: precision, maximumFractionDigits: precision };
  const [digits, exponent] = digitsOf(size, { notation: 'scientific', ...options }).split('E');
  return `${digits}e${exponent.startsWith('-') ? '-' : '+'}${exponent.replace('-', '').padStart(2, '0')}`;
}

function general(size: number, precision: number): string {
  const digits = Math.max(precision, 1);
  const scientific = exponential(size, digits - 1);
  const exponent = Number(scientific.split('e')[1]);
  const text =
    exponent < -4 || exponent >= digits ? scientific : fixed(size, Math.min(digits - 1 - exponent, MAX_WIDTH));
  return text.replace(/(\.\d*?)0*(?=e|$)/, '$1').replace(/\.(?=e|$)/, '');
}

function floating(format: typeof fixed): Conversion {
  return (values, { flags, precision = 6 }) => {
    const value = values.double();
    const body = Number.isFinite(value) ? format(Math.abs(value), precision) : value === value ? 'inf' : 'nan';
    return [signOf(isNegative(value), flags), body];
  };
}

const CONVERSIONS: Record<string, Conversion> = {
  d: signed,
  i: signed,
  u: unsigned(10, ''),
  o: unsigned(8, '0'),
  x: unsigned(16, '0x'),
  p: (values) => ['0x', BigInt.asUintN(64, values.integer(true)).toString(16)],
  c: (values) => ['', String.fromCharCode(Number(values.integer(false) & 0xffn))],
  s: (values, { precision }) => ['', values.string().slice(0, precision)],
  f: floating(fixed),
  e: floating(exponential),
  g: floating(general),
  '%': () => ['', '%'],
};

export function formatPrintf(format: string, values: PrintfArguments): string {
  const countOf = (text: string): number => (text === '*' ? Number(values.integer(false)) : Number(text));
  return format.replace(SPECIFIER, (_, ...[flags, widthText, precisionText, size = '', letter]: string[]) => {
    const signedWidth = countOf(widthText ?? '');
    const width = Math.min(Math.abs(signedWidth), MAX_WIDTH);
    const given = precisionText === undefined ? -1 : Math.min(countOf(precisionText), MAX_WIDTH);
    const specifier = { flags, precision: given < 0 ? undefined : given, bits: BITS[size] ?? 64 };
    const [prefix, body] = CONVERSIONS[letter.toLowerCase()](values, specifier);
    const isLeft = flags.includes('-') || signedWidth < 0;
    const text = prefix + (flags.includes('0') && !isLeft ? body.padStart(width - prefix.length, '0') : body);
    const padded = isLeft ? text.padEnd(width) : text.padStart(width);
    return letter === letter.toLowerCase() ? padded : padded.toUpperCase();
  });
}
