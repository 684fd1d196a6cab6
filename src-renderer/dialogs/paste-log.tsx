import { Textarea, TextInput } from '@mantine/core';
import { type ClipboardEvent, type ReactElement, useState } from 'react';
import { formatValue } from '../../src-shared/format';
import { importText } from '../state/work';
import { FormDialog } from './form-dialog';

/** A text field lays out all that it holds, which takes seconds for a long log. Its end is what tells of a crash. */
const LONGEST_EDITABLE = 100_000;

export function PasteLogDialog({ text: pasted }: { text: string }): ReactElement {
  const [text, setText] = useState(pasted);
  const [name, setName] = useState('');
  const isLong = text.length > LONGEST_EDITABLE;
  function takeLongText(event: ClipboardEvent): void {
    const more = event.clipboardData.getData('text/plain');
    if (!isLong && more.length <= LONGEST_EDITABLE) return;
    event.preventDefault();
    setText(more);
  }
  return (
    <FormDialog
      title="Paste a log"
      description="The output of NVBit, GPGPU-Sim, a profiler, MadGraph or Timeloop, crashed or not. Other text around it does no harm."
      submitLabel="Read the log"
      widthPx={760}
      obstacle={text.trim() ? undefined : 'Paste the text first.'}
      footer={isLong && `Only the end is shown; all ${formatValue(text.length, 'bytes')} will be read.`}
      onSubmit={() => void importText(text, name.trim() || undefined)}
    >
      <Textarea
        label="Log"
        data-autofocus
        rows={13}
        wrap="off"
        classNames={{ input: 'code' }}
        readOnly={isLong}
        value={isLong ? text.slice(-LONGEST_EDITABLE / 10) : text}
        onPaste={takeLongText}
        onChange={(event) => setText(event.currentTarget.value)}
      />
      <TextInput
        label="Name"
        placeholder="Optional"
        value={name}
        onChange={(event) => setName(event.currentTarget.value)}
      />
    </FormDialog>
  );
}
