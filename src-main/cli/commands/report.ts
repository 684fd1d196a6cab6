import { resolve } from 'node:path';
import type { Command } from 'commander';
import type { Session } from '../session';
import { plain } from '../terminal';

export function defineReport(command: Command, session: Session): void {
  command
    .description('export runs as one file; the first is the baseline')
    .argument('<runs...>', 'ids or names')
    .requiredOption('--out <file>', 'its extension chooses the format: .html, .pdf, .md, .csv or .json')
    .option('--title <title>', "the report's heading")
    .action(async (runs: string[], { out, title }: { out: string; title?: string }) => {
      const runIds = runs.map((run) => session.findRun(run).id);
      const result = await session.run({ type: 'report', runIds, path: resolve(out), title });
      await session.print(result, () => plain(`Wrote ${out}`));
    });
}
