/** The layers, as an allow-list. docs/code.md draws them. */
const ENGINES =
  '^src-main/(import|trace|timeline|analysis|simulator|ptx|cuda|mapper|report|runtime)/|^src-main/engine[.]ts$';
const IO = '^src-main/(io|naming)/';
const CHIP = '^src-main/simulator/chip/';
const IMPORT = '^src-main/import/';
const SHARED = '^src-shared/';
const STORE = '^src-main/store/';
const WORKBENCH = '^src-main/workbench/';
const RUNTIME = '^src-main/runtime/';

/** What each layer may import of the project, besides itself and src-shared. */
const LAYERS = {
  shared: [SHARED],
  renderer: ['^src-renderer/'],
  io: [IO],
  engines: [ENGINES, IO],
  store: [STORE, IO, '^src-main/(trace/|engine[.]ts$)'],
  workbench: [WORKBENCH, STORE, ENGINES, IO],
  app: ['^src-main/app/', WORKBENCH, RUNTIME],
  cli: ['^src-main/cli/', WORKBENCH, RUNTIME],
  library: ['^src-main/library/', WORKBENCH],
  'slurm-task': ['^src-main/slurm-task/', WORKBENCH],
};

/** Packages that one folder alone may import. */
const OWNERS = {
  electron: '^src-main/app/',
  'better-sqlite3': STORE,
  'react|react-dom|@mantine': '^src-renderer/',
};

module.exports = {
  forbidden: [
    ...Object.entries(LAYERS).map(([name, [own, ...others]]) => ({
      name: `layer-${name}`,
      from: { path: own },
      to: { path: '^(src-|scripts/|test/)', pathNot: [own, SHARED, ...others] },
    })),
    ...Object.entries(OWNERS).map(([packages, owner]) => ({
      name: `owner-of-${packages}`,
      from: { pathNot: owner },
      to: { path: `node_modules/(@types/)?(${packages})/` },
    })),
    { name: 'no-reader-in-an-engine', from: { path: ENGINES, pathNot: IMPORT }, to: { path: IMPORT } },
    { name: 'no-node-in-the-window', from: { path: '^src-(shared|renderer)/' }, to: { dependencyTypes: ['core'] } },
    {
      name: 'chip-runs-as-webassembly',
      from: { pathNot: CHIP },
      to: { path: CHIP, dependencyTypesNot: ['type-only'] },
    },
    { name: 'no-native-addon', from: {}, to: { path: '[.]node$' } },
    {
      name: 'no-cycle',
      from: {},
      to: { circular: true, viaOnly: { dependencyTypesNot: ['type-only', 'dynamic-import'] } },
    },
  ].map((rule) => ({ ...rule, severity: 'error' })),
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: 'tsconfig.json' },
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'require', 'node', 'default'] },
  },
};
