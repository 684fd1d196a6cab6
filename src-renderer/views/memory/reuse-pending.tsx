import type { ReactElement } from 'react';
import { Panel, Pending } from '../../components/panel';
import { reuseFraction } from '../../state/jobs';
import { useStore } from '../../state/store';

/** In place of what takes a pass over the trace, which for a long one lasts seconds. */
export function ReusePending({ error }: { error?: Error | null }): ReactElement {
  const percent = Math.floor(useStore(reuseFraction) * 100);
  return (
    <Panel title="Reuse and access patterns" wide>
      <Pending doing={`Following every access${percent > 0 ? `, ${percent}%` : ''}`} error={error} />
    </Panel>
  );
}
