/** Text for a terminal. Whatever comes from a file passes through `plain`, so it cannot move the cursor or recolour. */
import { styleText } from 'node:util';

type Style = Parameters<typeof styleText>[0];

/** Where output is not a terminal, lines are as long as they come. */
const UNLIMITED_COLUMNS = Infinity;
const WIDEST_PARAGRAPH = 110;

export function plain(text: string): string {
  return text.replace(/[\t\n]/g, ' ').replace(/\p{Cc}/gu, '\ufffd');
}

/** Leaves the text as it is where the stream is no terminal, or NO_COLOR is set. */
export function styled(style: Style, text: string, stream: NodeJS.WriteStream = process.stdout): string {
  return stream.isTTY ? styleText(style, text, { stream }) : text;
}

export function terminalColumns(): number {
  return process.stdout.columns || UNLIMITED_COLUMNS;
}

export function paragraph(text: string, indent = ''): string {
  const width = Math.max(Math.min(terminalColumns(), WIDEST_PARAGRAPH) - indent.length, 20);
  const lines = plain(text).match(new RegExp(`\\S(?:.{0,${width - 1}}(?=\\s|$)|\\S*)`, 'g')) ?? [];
  return lines.map((line) => indent + line.trimEnd()).join('\n');
}

/** Nothing, where there is no body. */
export function section(title: string, body: string): string {
  return body && `${styled('bold', plain(title))}\n${body}`;
}

/** Sets the parts that are not empty apart by blank lines. */
export function blocks(...parts: (string | undefined | false)[]): string {
  return parts.filter(Boolean).join('\n\n');
}

/** Writes to stderr. A message may have several lines. */
export function tell(label: 'error' | 'warning' | 'note', message: string): void {
  const colour = ({ error: 'red', warning: 'yellow', note: 'cyan' } as const)[label];
  process.stderr.write(`${styled(colour, `${label}:`, process.stderr)} ${message.split('\n').map(plain).join('\n')}\n`);
}
