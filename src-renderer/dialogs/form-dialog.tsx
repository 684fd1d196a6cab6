import { Button, Group, Modal, Stack, Text } from '@mantine/core';
import type { ReactElement, ReactNode } from 'react';
import { closeDialog } from '../state/dialogs';

interface Props {
  title: string;
  description?: string;
  submitLabel: string;
  /** What is missing or wrong. The form cannot be submitted until it is mended. */
  obstacle?: string;
  widthPx?: number;
  /** At the left of the buttons, where there is no obstacle to tell of. */
  footer?: ReactNode;
  /** The dialog closes at once, unless this answers with a promise: then it stays open until that gives true. */
  onSubmit: () => void | Promise<boolean>;
  children: ReactNode;
}

export function FormDialog({
  title,
  description,
  submitLabel,
  obstacle,
  widthPx = 600,
  footer,
  onSubmit,
  children,
}: Props): ReactElement {
  async function submit(): Promise<void> {
    if ((await onSubmit()) ?? true) closeDialog();
  }
  return (
    <Modal opened title={title} size={widthPx} onClose={closeDialog}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          if (!obstacle) void submit();
        }}
      >
        <Stack gap="sm">
          {description && (
            <Text size="sm" c="dimmed">
              {description}
            </Text>
          )}
          {children}
          <Group className="dialog-buttons" gap="xs" wrap="nowrap">
            <Text size="xs" c="dimmed" flex={1} role="status">
              {obstacle ?? footer}
            </Text>
            <Button variant="default" onClick={closeDialog}>
              Cancel
            </Button>
            <Button type="submit" disabled={obstacle !== undefined}>
              {submitLabel}
            </Button>
          </Group>
        </Stack>
      </form>
    </Modal>
  );
}
