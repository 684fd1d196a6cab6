import { resolve } from 'node:path';
import type { Command } from 'commander';
import { formatCount } from '../../../src-shared/format';
import type { RunContent } from '../../../src-shared/run';
import type { Session } from '../session';
import { blocks, section } from '../terminal';
import { describeDiagnostics } from '../views/diagnostics';

function describe({ name, format, status, kernels, layers, diagnostics }: RunContent): string {
  const parts =
    layers.length > 0 ? formatCount(layers.length, 'layer') : formatCount(kernels.length, 'launch', 'launches');
  const healthy = diagnostics.every(({ severity }) => severity === 'info');
  const body = [healthy && 'No sign of a failure.', describeDiagnostics(diagnostics)].filter(Boolean).join('\n');
  return section(`${name} (${format}): ${status}, ${parts}`, body);
}

export function defineDiagnose(command: Command, session: Session): void {
  command
    .description('say what failed in a log, why, and what can be trusted; stores nothing')
    .argument('<log>', 'the output of a tool or a program')
    .action(async (log: string) => {
      const runs = await session.run({ type: 'diagnose', path: resolve(log) });
      await session.print({ runs }, () => blocks(...runs.map(describe)));
    });
}
