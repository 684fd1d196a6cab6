import type { ReactElement } from 'react';
import { Pending } from '../../components/panel';
import { queryFraction } from '../../state/jobs';
import { useStore } from '../../state/store';

/** In place of what takes a pass over the trace, which for a long one lasts seconds. */
export function TracePending({ doing, error }: { doing: string; error?: Error | null }): ReactElement {
  const percent = Math.floor(useStore(queryFraction) * 100);
  return <Pending doing={percent > 0 ? `${doing}, ${percent}%` : doing} error={error} />;
}
