import { sum } from '../../../../src-shared/collections';
import type { Delta } from '../../../../src-shared/format';
import { type Cell, INK, type Table } from '../../document';
import { deltaText } from '../delta';
import type { Pages, TextStyle } from './pages';

const BODY: TextStyle = { sizePt: 7.5 };
const HEAD: TextStyle = { sizePt: 7.5, font: 'bold' };
const PAD_X = 4;
const PAD_Y = 2.5;
const DOT_WIDTH = 8;
/** A column is not squeezed below this unless its content is narrower. */
const NARROWEST_TEXT = 96;
const NARROWEST_NUMBER = 56;
/** A table fills at least this share of the page's width. */
const LEAST_WIDTH_SHARE = 0.6;

/** A table that takes no more of a page's height is never split. */
const UNSPLIT_HEIGHT_SHARE = 0.4;

/** The columns that go on a page together, and their widths. */
interface Panel {
  columns: number[];
  widths: number[];
}

function deltaStyle({ verdict }: Delta): TextStyle {
  return { sizePt: 6.5, align: 'right', color: verdict === 'better' || verdict === 'worse' ? INK[verdict] : INK.muted };
}

function naturalWidth(pages: Pages, { text, delta, color }: Cell, style: TextStyle): number {
  const change = delta ? pages.widthOf(deltaText(delta), deltaStyle(delta)) : 0;
  return Math.ceil(Math.max(pages.widthOf(text, style) + (color ? DOT_WIDTH : 0), change)) + 2 * PAD_X + 1;
}

/** A table too wide for the page is cut into panels, each of which repeats the first column. */
function panelsOf(pages: Pages, { columns, rows }: Table): Panel[] {
  const bounds = columns.map((column, at) => {
    const body = Math.max(...rows.map((row) => naturalWidth(pages, row[at], BODY)));
    const most = Math.max(body, naturalWidth(pages, column, HEAD));
    const least = column.numeric ? Math.max(NARROWEST_NUMBER, Math.min(body, NARROWEST_TEXT)) : NARROWEST_TEXT;
    return { least: Math.min(most, least), most };
  });
  const groups = [[0]];
  for (let at = 1; at < columns.length; at++) {
    const last = groups[groups.length - 1];
    if (sum([...last, at], (column) => bounds[column].least) <= pages.width) last.push(at);
    else groups.push([0, at]);
  }
  return groups.map((group) => {
    const own = group.map((column) => bounds[column]);
    const [least, most] = [sum(own, (bound) => bound.least), sum(own, (bound) => bound.most)];
    const widths =
      most <= pages.width
        ? own.map((bound) => bound.most * Math.max(1, (LEAST_WIDTH_SHARE * pages.width) / most))
        : own.map((bound) => bound.least + ((bound.most - bound.least) * (pages.width - least)) / (most - least));
    return { columns: group, widths };
  });
}

class PanelWriter {
  constructor(
    private readonly pages: Pages,
    private readonly table: Table,
    private readonly panel: Panel,
  ) {}

  heightOf(cells: Cell[], style: TextStyle): number {
    const heights = this.panel.columns.map((column, at) => {
      const { text, delta, color } = cells[column];
      const width = this.panel.widths[at] - 2 * PAD_X - (color ? DOT_WIDTH : 0);
      return this.pages.heightOf(text, style, width) + (delta ? this.pages.heightOf(delta.text, deltaStyle(delta)) : 0);
    });
    return Math.max(...heights) + 2 * PAD_Y;
  }

  /** All of a short table; of a long one, the heading and the first rows. */
  leadHeight(): number {
    const heights = [
      this.heightOf(this.table.columns, HEAD),
      ...this.table.rows.map((row) => this.heightOf(row, BODY)),
    ];
    const whole = sum(heights, Number);
    return whole <= UNSPLIT_HEIGHT_SHARE * this.pages.height ? whole : sum(heights.slice(0, 4), Number);
  }

  write(): void {
    this.pages.makeRoom(this.leadHeight());
    this.writeRow(this.table.columns, HEAD);
    for (const row of this.table.rows) {
      if (this.pages.makeRoom(this.heightOf(row, BODY))) this.writeRow(this.table.columns, HEAD);
      this.writeRow(row, BODY);
    }
  }

  private writeRow(cells: Cell[], style: TextStyle): void {
    const { pages, panel } = this;
    const [width, height] = [sum(panel.widths, Number), this.heightOf(cells, style)];
    if (style === HEAD) pages.fill(pages.left, pages.y, width, height, INK.tint);
    let x = pages.left;
    panel.columns.forEach((column, at) => {
      const align = this.table.columns[column].numeric ? 'right' : 'left';
      this.writeCell(cells[column], { ...style, align }, x + PAD_X, panel.widths[at] - 2 * PAD_X);
      x += panel.widths[at];
    });
    pages.y += height;
    pages.fill(pages.left, pages.y - 0.5, width, 0.5, INK.rule);
  }

  private writeCell({ text, delta, color }: Cell, style: TextStyle, x: number, width: number): void {
    const { pages } = this;
    const [top, indent] = [pages.y + PAD_Y, color ? DOT_WIDTH : 0];
    const slack = style.align === 'right' ? width - indent - pages.widthOf(text, style) : 0;
    if (color) pages.pdf.circle(x + Math.max(0, slack) + 2.5, top + 4.3, 2.5).fill(color);
    // A name that wraps starts at its dot.
    const align = color && slack < 0 ? 'left' : style.align;
    const bottom = text ? pages.place(text, { ...style, align }, x + indent, top, width - indent) : top;
    if (delta) pages.place(deltaText(delta), deltaStyle(delta), x, bottom, width);
  }
}

/** `leadHeight` is what must stay on a page with the table's title. */
export function layOutTable(pages: Pages, table: Table): { leadHeight: number; write(): void } {
  const writers = panelsOf(pages, table).map((panel) => new PanelWriter(pages, table, panel));
  return {
    leadHeight: writers[0].leadHeight(),
    write: () =>
      writers.forEach((writer, at) => {
        if (at > 0) pages.skip(8);
        writer.write();
      }),
  };
}
