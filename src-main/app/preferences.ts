import { z } from 'zod';
import { THEMES } from '../../src-shared/ipc';
import type { Workbench } from '../workbench/workbench';
import { shownSchema } from './call-schemas';

/** A value that this release cannot read, such as a later release's view, gives way to the default. */
const SCHEMAS = {
  shown: shownSchema.optional().catch(undefined),
  theme: z.enum(THEMES).catch('system'),
  recentPaths: z.array(z.string()).catch([]),
  size: z
    .object({ width: z.int(), height: z.int(), maximised: z.boolean() })
    .catch({ width: 1440, height: 900, maximised: false }),
};

type Values = { [Key in keyof typeof SCHEMAS]: z.output<(typeof SCHEMAS)[Key]> };

/** What the window remembers. It is kept in the workspace, since it names that workspace's runs. */
export class Preferences {
  constructor(private readonly workbench: Pick<Workbench, 'getSetting' | 'setSetting'>) {}

  get<Key extends keyof Values>(key: Key): Values[Key] {
    return SCHEMAS[key].parse(this.workbench.getSetting(`window.${key}`)) as Values[Key];
  }

  set<Key extends keyof Values>(key: Key, value: Values[Key]): void {
    try {
      this.workbench.setSetting(`window.${key}`, value);
    } catch (error) {
      // A workspace that is read-only, or on a full disk, can still be looked at.
      console.error(`the window's ${key} is not remembered: ${(error as Error).message}`);
    }
  }
}
