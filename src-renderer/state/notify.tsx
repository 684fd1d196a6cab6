import { Button } from '@mantine/core';
import { notifications } from '@mantine/notifications';

const BRIEF_MS = 2000;
const WITH_ACTION_MS = 10_000;
const MOST_LINES = 6;

export function notifyDone(message: string, action?: { label: string; run(): unknown }): void {
  const id = notifications.show({
    autoClose: action ? WITH_ACTION_MS : BRIEF_MS,
    role: 'status',
    message: (
      <span className="notice">
        {message}
        {action && (
          <Button
            variant="light"
            size="compact-xs"
            onClick={() => {
              notifications.hide(id);
              action.run();
            }}
          >
            {action.label}
          </Button>
        )}
      </span>
    ),
  });
}

/** It stays until it is dismissed. */
export function notifyProblems(title: string, lines: string[], color: 'red' | 'yellow'): void {
  if (lines.length === 0) return;
  const more = lines.length > MOST_LINES ? [`and ${lines.length - MOST_LINES} more`] : [];
  const message = <span className="problems">{[...lines.slice(0, MOST_LINES), ...more].join('\n')}</span>;
  notifications.show({ title, message, color, autoClose: false });
}

export function notifyError(title: string, error: unknown): void {
  notifyProblems(title, [error instanceof Error ? error.message : String(error)], 'red');
}
