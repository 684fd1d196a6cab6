/** One file with no script, and a policy that lets it load nothing. */
import { format } from 'echarts/core';
import { type Block, type Cell, INK, type Note, type ReportDocument, type Table } from '../document';
import { deltaText } from './delta';
import { STYLE } from './html-style';

const escape = format.encodeHTML;

/** Longer than this, a text may break anywhere: paths and mangled names have no spaces. */
const LONG_TEXT = 36;

function optional(text: string | undefined, tag: string, className?: string): string {
  return text ? `<${tag}${className ? ` class="${className}"` : ''}>${escape(text)}</${tag}>` : '';
}

function cellHtml(tag: 'th' | 'td', { text, detail, delta, color }: Cell, numeric: boolean | undefined): string {
  const className = numeric ? ' class="number"' : text.length > LONG_TEXT ? ' class="long"' : '';
  const title = detail && detail !== text ? ` title="${escape(detail)}"` : '';
  const dot = color ? `<span class="dot" style="color:${color}"></span>` : '';
  const change = delta ? ` ${optional(deltaText(delta), 'span', `delta ${delta.verdict}`)}` : '';
  return `<${tag}${tag === 'th' ? ' scope="col"' : ''}${className}${title}>${dot}${escape(text)}${change}</${tag}>`;
}

function figureHtml(title: string, caption: string | undefined, content: string): string {
  return `<figure><figcaption>${optional(title, 'h3')}${optional(caption, 'p', 'muted')}</figcaption>\n${content}</figure>`;
}

function tableHtml({ title, caption, columns, rows }: Table): string {
  const row = (tag: 'th' | 'td', cells: Cell[]): string =>
    `<tr>${cells.map((cell, at) => cellHtml(tag, cell, columns[at].numeric)).join('')}</tr>\n`;
  const content = `<thead>${row('th', columns)}</thead><tbody>${rows.map((cells) => row('td', cells)).join('')}</tbody>`;
  return figureHtml(title, caption, `<div class="scroll" tabindex="0"><table>${content}</table></div>`);
}

function noteHtml({ tag, tone, title, place, body, advice, code }: Note): string {
  const where = `<p class="muted">${optional(tag, 'span', 'tag')}${place ? ` · ${escape(place)}` : ''}</p>`;
  const parts = [
    where,
    optional(title, 'h3'),
    optional(body, 'p'),
    optional(advice, 'p', 'muted'),
    optional(code, 'pre'),
  ];
  return `<div class="note" style="--tone:${INK[tone]}">${parts.join('')}</div>`;
}

function blockHtml(block: Block): string {
  switch (block.type) {
    case 'table':
      return tableHtml(block);
    case 'figure':
      return figureHtml(
        block.title,
        block.caption,
        block.svg.replace('<svg ', () => `<svg role="img" aria-label="${escape(block.title)}" `),
      );
    case 'note':
      return noteHtml(block);
    case 'code':
      return figureHtml(block.title, undefined, optional(block.text, 'pre'));
    case 'paragraph':
      return optional(block.text, 'p');
  }
}

export function renderHtml({ title, subtitle, sections }: ReportDocument): string {
  const anchor = (heading: string): string => heading.toLowerCase().replaceAll(' ', '-');
  const links = sections.map((section) => `<a href="#${anchor(section.title)}">${section.title}</a>`);
  const content = sections.map(
    (section) =>
      `<section id="${anchor(section.title)}">${optional(section.title, 'h2')}\n${section.blocks.map(blockHtml).join('\n')}</section>`,
  );
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
${optional(title, 'title')}
<style>${STYLE}</style>
</head>
<body>
<header>${optional(title, 'h1')}${optional(subtitle, 'p', 'muted')}<nav>${links.join('')}</nav></header>
<main>
${content.join('\n')}
</main>
</body>
</html>
`;
}
