import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import { closest, distance } from 'fastest-levenshtein';
import { absolute, type Session } from '../session';

const LIKELY_TYPO_DISTANCE = 2;

export function defineOpen(command: Command, session: Session): void {
  command
    .description('open the window, importing the paths (the default command)')
    .argument('[paths...]', 'files, folders and archives')
    .action((paths: string[]) => {
      const missing = paths.find((path) => !existsSync(path));
      if (missing !== undefined) {
        const nearest = closest(missing, command.parent?.commands.map((other) => other.name()) ?? []);
        const hint = distance(missing, nearest) <= LIKELY_TYPO_DISTANCE ? `Did you mean '${nearest}'?` : 'See --help.';
        command.error(`error: '${missing}' is neither a command nor a file. ${hint}`);
      }
      process.env.WARPSCOPE_DB = session.workbench.path;
      return session.host.openWindow(absolute(paths));
    });
}
