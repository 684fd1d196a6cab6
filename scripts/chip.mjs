/**
 * Compiles AssemblyScript to WebAssembly: `node scripts/chip.mjs ENTRY OUTPUT [--checked]`. A checked build is not optimised,
 * and stops at an index that is out of bounds. Other options go to `asc`: `--debug` keeps the names for a profiler.
 */
import { readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import process from 'node:process';
import asc from 'assemblyscript/asc';

const SOURCES = join(import.meta.dirname, '..', 'src-main');
const SUBSTITUTES = new Map([[join(SOURCES, 'trace', 'bits.ts'), join(SOURCES, 'simulator', 'chip', 'bits.ts')]]);
const OPTIONS = [
  // It collects garbage only when asked, and so keeps no second stack.
  ...['--runtime', 'minimal'],
  // Making the chip calls the host, which must have the instance by then.
  ...['--exportStart', 'build'],
  '--importMemory',
];
const FAST = ['--optimizeLevel', '3', '--shrinkLevel', '0', '--noAssert', '--uncheckedBehavior', 'always'];

/** AssemblyScript has no imports of types alone. @type {(source: string) => string} */
function withPlainImports(source) {
  return source.replace(/^import [^;]*;/gm, (statement) => statement.replaceAll(/\btype /g, ''));
}

const [entry, output, ...options] = process.argv.slice(2);
const chosen = options.includes('--checked') ? ['--debug'] : [...FAST, ...options];
const { error } = await asc.main([entry, '--outFile', output, ...OPTIONS, ...chosen], {
  stderr: process.stderr,
  readFile: (name, folder) => {
    const path = resolve(folder, name);
    return readFile(SUBSTITUTES.get(path) ?? path, 'utf8').then(withPlainImports, () => null);
  },
});
if (error) process.exitCode = 1;
