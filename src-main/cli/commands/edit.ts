import type { Command } from 'commander';
import { InputError } from '../../../src-shared/diagnostic';
import { formatCount } from '../../../src-shared/format';
import { collect, nameOption, tagOption, type NamingOptions } from '../options';
import type { Session } from '../session';
import { runList } from '../views/run-list';

export function defineEdit(command: Command, session: Session): void {
  command
    .description('rename, tag or annotate a run')
    .argument('<run>', 'an id or a name')
    .addOption(nameOption())
    .addOption(tagOption())
    .option('--untag <tag>', 'a tag to take away; may be repeated', collect)
    .option('--note <text>', 'a note, in place of the one it has')
    .action(async (idOrName: string, options: NamingOptions & { untag?: string[]; note?: string }) => {
      const { name, note, tag = [], untag = [] } = options;
      const { id, tags } = session.findRun(idOrName);
      session.workbench.updateRun(id, { name, note, tags: [...tags, ...tag].filter((kept) => !untag.includes(kept)) });
      const runs = [session.workbench.findRun(id)];
      await session.print({ runs }, () => runList(runs));
    });
}

export function defineRemove(command: Command, session: Session): void {
  /** Elsewhere a name means its newest run. A removal cannot be undone, so it never guesses. */
  function onlyId(idOrName: string): number {
    const ids = session.workbench.matchRuns(idOrName).map(({ id }) => id);
    if (ids.length > 1) throw new InputError(`runs ${ids.reverse().join(', ')} are all called '${idOrName}'; give ids`);
    return session.findRun(idOrName).id;
  }

  command
    .description('remove runs for good, and give their space back')
    .argument('<runs...>', 'ids or names')
    .action(async (runs: string[]) => {
      const removed = [...new Set(runs.map(onlyId))];
      session.workbench.removeRuns(removed);
      await session.print({ removed }, () => `Removed ${formatCount(removed.length, 'run')}.`);
    });
}
