/** Finds the programs that Warpscope runs on, and remembers those that had to be installed. */
const { existsSync, readFileSync } = require('node:fs');
const { homedir } = require('node:os');
const { basename, join } = require('node:path');

/** Older ones lack zstd and half-precision floats, and Node 20 crashes on loading better-sqlite3. */
const NODE_MAJOR = 24;
const LIMITS = '/proc/self/limits';

/** Something is missing from the machine. The message says what to do. */
class SetupError extends Error {}

/** @type {(error: unknown) => void} */
function reportFailure(error) {
  console.error(error instanceof SetupError ? `warpscope: ${error.message}` : error);
  process.exitCode = 1;
}

/** @type {(...parts: string[]) => string} */
function cachePath(...parts) {
  const { WARPSCOPE_CACHE, XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  const system = process.platform === 'darwin' ? join(homedir(), 'Library', 'Caches') : join(homedir(), '.cache');
  return join(WARPSCOPE_CACHE || join(XDG_CACHE_HOME || LOCALAPPDATA || system, 'warpscope'), ...parts);
}

/** A home folder may be shared by machines of several kinds. @type {(name: string) => string} */
function pointerPath(name) {
  return cachePath(`${name}-${process.platform}-${process.arch}.path`);
}

/** The program that an earlier install left under this name. @type {(name: string) => string | undefined} */
function remembered(name) {
  if (!existsSync(pointerPath(name))) return undefined;
  const program = readFileSync(pointerPath(name), 'utf8');
  return existsSync(program) ? program : undefined;
}

function isSuitableNode() {
  return parseInt(process.versions.node) >= NODE_MAJOR;
}

/** A suitable Node, which may be Electron's own. @type {() => string} */
function findNode() {
  const node = remembered(`node${NODE_MAJOR}`) ?? require('./install.cjs').installNode();
  if (/^electron/i.test(basename(node))) process.env.ELECTRON_RUN_AS_NODE = '1';
  return node;
}

/** Where the start-up snapshot of a Node that was installed here lies. @type {(node: string) => string} */
function snapshotPath(node) {
  return `${node}.snapshot`;
}

/** @type {(node: string) => string[]} */
function startUpFlags(node) {
  return existsSync(snapshotPath(node)) ? ['--snapshot-blob', snapshotPath(node)] : [];
}

/**
 * V8 reserves 10 GB of addresses for each memory of WebAssembly, which a limit on virtual memory (`ulimit -v`) forbids.
 * Under one, this has later Nodes check each access instead. Returns whether it has changed anything.
 */
function adaptToAddressLimit() {
  const flag = '--disable-wasm-trap-handler';
  const { NODE_OPTIONS = '' } = process.env;
  if (process.platform !== 'linux' || NODE_OPTIONS.includes(flag) || !existsSync(LIMITS)) return false;
  if (!/^Max address space +\d/m.test(readFileSync(LIMITS, 'utf8'))) return false;
  process.env.NODE_OPTIONS = `${NODE_OPTIONS} ${flag}`;
  return true;
}

/** Runs a program in this one's place: it gets the signals, and its end is ours. @type {(program: string, args: string[]) => void} */
function handOver(program, args) {
  const child = require('node:child_process').spawn(program, args, { stdio: 'inherit' });
  for (const signal of /** @type {const} */ (['SIGINT', 'SIGTERM', 'SIGHUP']))
    process.on(signal, () => child.kill(signal));
  child.on('error', (error) => reportFailure(new SetupError(`cannot start ${program}: ${error.message}`)));
  child.on('exit', (code, signal) => {
    if (signal) {
      process.removeAllListeners(signal);
      process.kill(process.pid, signal);
    }
    process.exit(code ?? 1);
  });
}

module.exports = {
  NODE_MAJOR,
  SetupError,
  adaptToAddressLimit,
  cachePath,
  findNode,
  handOver,
  isSuitableNode,
  pointerPath,
  remembered,
  reportFailure,
  snapshotPath,
  startUpFlags,
};
