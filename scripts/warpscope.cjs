#!/usr/bin/env node
/**
 * The `warpscope` command. It starts under any Node from 20 on and hands over to a suitable one where need be.
 * Every simulation's time includes this file's, so the usual path loads little and probes nothing.
 */
const { existsSync } = require('node:fs');
const { join } = require('node:path');
const {
  adaptToAddressLimit,
  cachePath,
  findNode,
  handOver,
  isSuitableNode,
  reportFailure,
  startUpFlags,
} = require('./runtime.cjs');

const CLI = join(__dirname, '..', 'out', 'main', 'cli.cjs');
/** Node parses these certificates at start-up, which takes longer than a small simulation. Warpscope needs none. */
const CERTIFICATES = 'NODE_EXTRA_CA_CERTS';
const CERTIFICATES_SET_ASIDE = 'WARPSCOPE_EXTRA_CA_CERTS';

/** @type {(from: string, to: string) => void} */
function moveVariable(from, to) {
  if (process.env[from] !== undefined) process.env[to] = process.env[from];
  delete process.env[from];
}

async function launch() {
  if (adaptToAddressLimit() || !isSuitableNode()) {
    const node = isSuitableNode() ? process.execPath : findNode();
    moveVariable(CERTIFICATES, CERTIFICATES_SET_ASIDE);
    return handOver(node, [...startUpFlags(node), __filename, ...process.argv.slice(2)]);
  }
  moveVariable(CERTIFICATES_SET_ASIDE, CERTIFICATES);
  if (!existsSync(CLI)) require('./checkout.cjs').build(['main']);
  // Worker threads find the cache by the variable.
  process.env.NODE_COMPILE_CACHE ??= cachePath('compiled');
  require('node:module').enableCompileCache();
  await require(CLI).main(process.argv.slice(2), {
    /** @type {(paths: string[]) => Promise<void>} */
    openWindow: (paths) => require('./window.cjs').openWindow(paths).catch(reportFailure),
  });
}

launch().catch(reportFailure);
