import { IconCpu, IconGridDots } from '@tabler/icons-react';
import type { ReactElement } from 'react';
import { useCall } from '../state/queries';
import { openSample } from '../state/work';

export function Samples({ onOpen }: { onOpen?: () => void }): ReactElement {
  const { data: samples = [] } = useCall('listSamples');
  return (
    <div className="samples">
      {samples.map((sample) => {
        const Glyph = sample.request.type === 'map' ? IconGridDots : IconCpu;
        const open = (): void => {
          onOpen?.();
          void openSample(sample);
        };
        return (
          <button key={sample.name} onClick={open}>
            <Glyph size={20} stroke={1.6} />
            <strong>{sample.name}</strong>
            <span>{sample.description}</span>
          </button>
        );
      })}
    </div>
  );
}
