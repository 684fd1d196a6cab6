import { Button, EmptyState } from '@mantine/core';
import type { Icon } from '@tabler/icons-react';
import type { ReactElement } from 'react';
import { type CommandId, COMMANDS } from '../../src-shared/commands';
import { isAvailable, runCommand } from '../state/commands';

interface Props {
  icon: Icon;
  title: string;
  /** Which kind of file would fill the view. */
  children: string;
  /** Those that can be run are offered, the first as the main one. */
  commands: CommandId[];
}

export function NoData({ icon: Glyph, title, children, commands }: Props): ReactElement {
  return (
    <EmptyState className="no-data" icon={<Glyph />} withIndicatorBackground title={title} description={children}>
      <EmptyState.Actions>
        {commands.filter(isAvailable).map((id, at) => (
          <Button key={id} variant={at === 0 ? 'filled' : 'default'} onClick={() => runCommand(id)}>
            {COMMANDS[id].label}
          </Button>
        ))}
      </EmptyState.Actions>
    </EmptyState>
  );
}
