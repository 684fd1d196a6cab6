import { CloseButton, Menu } from '@mantine/core';
import { type ReactElement, useState } from 'react';
import { runLabels, shortRunLabels } from '../../src-shared/selection/alignment';
import { RunName } from '../components/values';
import { runsWithIds, useRuns } from '../state/queries';
import { shown, untickRuns } from '../state/shown';
import { useStore } from '../state/store';
import { RunMenuItems } from './run-menu';

/** About two lines of chips. Each takes the room of some letters besides its name. */
const ROOM = { letters: 150, perChip: 8 };
const MOST_WHOLE_NAMES = 2;
const MOST_ALWAYS_SHOWN = 6;

/** The ticked runs: the key to every colour in the view below. */
export function SelectionBar(): ReactElement {
  const { runIds, colors } = useStore(shown);
  const [showsAll, setShowsAll] = useState(false);
  const runs = runsWithIds(useRuns(), runIds);
  const [labels, shortLabels] = [runLabels(runs), shortRunLabels(runs)];
  const isShort = runs.length > MOST_WHOLE_NAMES;
  const longest = (isShort ? shortLabels : labels).reduce((most, label) => Math.max(most, label.length), 0);
  const chipCount =
    runs.length <= MOST_ALWAYS_SHOWN
      ? runs.length
      : Math.max(2, Math.floor(ROOM.letters / (longest + ROOM.perChip)) - 1);
  return (
    <ul className="chips" aria-label="Ticked runs">
      {runs.slice(0, showsAll ? undefined : chipCount).map((run, position) => (
        <li key={run.id} className="chip">
          <Menu position="bottom-start">
            <Menu.Target>
              <button>
                <RunName
                  run={{
                    id: run.id,
                    label: labels[position],
                    shortLabel: shortLabels[position],
                    colorSlot: colors[run.id],
                  }}
                  short={isShort}
                />
                {position === 0 && runs.length > 1 && <small>baseline</small>}
              </button>
            </Menu.Target>
            <Menu.Dropdown>
              <RunMenuItems runs={[run]} />
            </Menu.Dropdown>
          </Menu>
          <CloseButton size="xs" aria-label={`Untick ${labels[position]}`} onClick={() => untickRuns([run.id])} />
        </li>
      ))}
      {runs.length > chipCount && (
        <li>
          <button className="link" onClick={() => setShowsAll(!showsAll)}>
            {showsAll ? 'Fewer' : `${runs.length - chipCount} more`}
          </button>
        </li>
      )}
    </ul>
  );
}
