import { useWindowEvent } from '@mantine/hooks';
import { IconFileImport } from '@tabler/icons-react';
import { type ReactElement, useState } from 'react';
import { bridge } from '../api';
import { openPaths } from '../state/work';

function carriesFiles(event: DragEvent): boolean {
  return event.dataTransfer?.types.includes('Files') ?? false;
}

/** The whole window takes dropped files and folders. */
export function DropZone(): ReactElement | null {
  const [isOver, setOver] = useState(false);
  useWindowEvent('dragover', (event) => {
    if (!carriesFiles(event)) return;
    event.preventDefault();
    setOver(true);
  });
  useWindowEvent('dragleave', (event) => event.relatedTarget ?? setOver(false));
  useWindowEvent('drop', (event) => {
    if (!carriesFiles(event)) return;
    event.preventDefault();
    setOver(false);
    void openPaths([...(event.dataTransfer?.files ?? [])].map((file) => bridge.pathOf(file)).filter(Boolean));
  });
  if (!isOver) return null;
  return (
    <div className="drop-zone">
      <IconFileImport size={44} stroke={1.4} />
      Drop to open
    </div>
  );
}
