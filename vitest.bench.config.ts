import { defineConfig } from 'vitest/config';

/** Benchmarks are written as tests that print their figures. They run one at a time, with no limit on time. */
export default defineConfig({
  test: {
    testTimeout: 0,
    hookTimeout: 0,
    fileParallelism: false,
    disableConsoleIntercept: true,
    projects: [
      {
        extends: true,
        test: {
          name: 'engines',
          include: ['test/bench/*.bench.ts'],
          exclude: ['test/bench/window*'],
          globalSetup: 'test/support/build.setup.ts',
        },
      },
      {
        extends: true,
        test: { name: 'window', include: ['test/bench/window*.bench.ts'], globalSetup: 'test/support/window.setup.ts' },
      },
    ],
  },
});
