import type { Block, Cell, Figure, Note, ReportDocument, Table } from '../document';
import { deltaText } from './delta';

/** An underscore between letters is no markup, and escaping it would make every kernel's name hard to read. */
const MARKUP = /[\\`*[\]<>|~&$#]|(?<![A-Za-z\d])_|_(?![A-Za-z\d])/g;

function escape(text: string): string {
  return text
    .replace(MARKUP, '\\$&')
    .replace(/\s*[\r\n]\s*/g, ' ')
    .trim()
    .replace(/^([-+=])(?= |\1|$)/, '\\$&');
}

/** The fence is longer than any run of backticks inside. */
function fenced(text: string): string {
  const fence = (text.match(/`{3,}/g) ?? []).reduce(
    (longest, run) => (run.length >= longest.length ? `${run}\`` : longest),
    '```',
  );
  return `${fence}\n${text}\n${fence}`;
}

function cellText({ text, delta }: Cell): string {
  return escape(delta ? `${text} (${deltaText(delta)})` : text);
}

function tableText({ columns, rows }: Table): string {
  const lines = [
    columns.map(cellText),
    columns.map(({ numeric }) => (numeric ? '---:' : '---')),
    ...rows.map((row) => row.map(cellText)),
  ];
  return lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

function noteParts({ tag, title, place, body = '', advice, code }: Note): string[] {
  const heading = `**${tag}: ${escape(title)}**${place && ` · ${escape(place)}`}`;
  return [heading, escape(body), advice ? `*${escape(advice)}*` : '', code ? fenced(code) : ''];
}

function blockParts(block: Block, linkTo: (figure: Figure) => string): string[] {
  if (block.type === 'paragraph') return [escape(block.text)];
  if (block.type === 'note') return noteParts(block);
  const heading = `### ${escape(block.title)}`;
  if (block.type === 'code') return [heading, fenced(block.text)];
  const content = block.type === 'table' ? tableText(block) : `![${escape(block.title)}](${linkTo(block)})`;
  return [heading, escape(block.caption ?? ''), content];
}

/** Charts are files in `chartFolder`, beside the text: GitHub and GitLab show no embedded image. */
export function renderMarkdown(
  document: ReportDocument,
  chartFolder: string,
): { text: string; charts: Map<string, string> } {
  const charts = new Map<string, string>();
  const linkTo = ({ id, svg }: Figure): string => {
    const name = `${id.replace(/[^\w-]+/g, '-')}.svg`;
    charts.set(name, svg);
    return `<${encodeURIComponent(chartFolder)}/${name}>`;
  };
  const parts = document.sections.flatMap(({ title, blocks }) => [
    `## ${title}`,
    ...blocks.flatMap((block) => blockParts(block, linkTo)),
  ]);
  return {
    text: `${[`# ${escape(document.title)}`, document.subtitle, ...parts].filter(Boolean).join('\n\n')}\n`,
    charts,
  };
}
