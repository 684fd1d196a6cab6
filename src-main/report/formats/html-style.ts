import { INK } from '../document';

export const STYLE = `
* { box-sizing: border-box; }
body { margin: 0; background: #fff; color: ${INK.text}; font: 15px/1.5 Inter, system-ui, 'Segoe UI', Helvetica, Arial, sans-serif; overflow-wrap: anywhere; }
header, main { max-width: 1120px; margin: 0 auto; padding: 0 32px; }
header { padding-top: 44px; }
main { padding-bottom: 64px; }
h1 { margin: 0; font-size: 28px; line-height: 1.2; }
h2 { margin: 44px 0 16px; padding-bottom: 6px; border-bottom: 2px solid ${INK.text}; font-size: 20px; }
h3 { margin: 0; font-size: 15px; }
h2, h3 { break-after: avoid; }
p { margin: 2px 0; max-width: 860px; }
nav { display: flex; flex-wrap: wrap; gap: 4px 18px; margin-top: 14px; font-size: 14px; }
a { color: ${INK.info}; text-decoration: none; }
a:hover { text-decoration: underline; }
figure { margin: 26px 0; }
figure:has(svg), .note { break-inside: avoid; }
figure > svg { display: block; max-width: 100%; height: auto; margin-top: 6px; }
.muted { color: ${INK.muted}; font-size: 13px; }
.scroll { margin-top: 6px; overflow-x: auto; }
table { min-width: min(100%, 540px); border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums; }
th, td { padding: 5px 10px; border-bottom: 1px solid ${INK.rule}; text-align: left; vertical-align: top; overflow-wrap: break-word; }
th { background: ${INK.tint}; font-weight: 600; vertical-align: bottom; }
td.long { min-width: 16em; overflow-wrap: anywhere; }
.number { text-align: right; }
td.number { white-space: nowrap; }
.delta { display: block; color: ${INK.muted}; font-size: 12px; }
.delta.better { color: ${INK.better}; }
.delta.worse { color: ${INK.worse}; }
.dot::before { content: '●\\a0' / ''; }
.note { margin: 14px 0; padding: 2px 0 2px 14px; border-left: 3px solid var(--tone); font-size: 14px; }
.tag { color: var(--tone); font-weight: 600; }
pre { margin: 6px 0 0; padding: 10px 12px; background: ${INK.tint}; font: 12px/1.45 ui-monospace, 'DejaVu Sans Mono', Menlo, Consolas, monospace; white-space: pre-wrap; }
@media print { nav { display: none; } header, main { max-width: none; padding: 0; } }
`;
