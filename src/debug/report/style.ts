export const style = `
:root { color-scheme: light dark; --page: light-dark(#f3f4f7, #14161b); --panel: light-dark(#fff, #1e2128);
  --text: light-dark(#1c2230, #e4e7ee); --dim: light-dark(#5f6879, #9aa3b4); --line: light-dark(#e0e3ea, #323743);
  --bad: light-dark(#c62f37, #ff7b80); --bad-fill: light-dark(#fdeeee, #3a2226); --good: light-dark(#17805c, #4ccf9f);
  --accent: light-dark(#2f7de1, #6aa8f7); --accent-fill: light-dark(#e9f2fd, #1f2f47);
  --late: light-dark(#9a5b00, #f0b354); --late-fill: light-dark(#fff4e0, #3a2f1b);
  --mono: ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace; }
* { box-sizing: border-box; }
body { margin: 0 auto; max-width: 1240px; padding: 20px; background: var(--page); color: var(--text);
  font: 14px/1.45 system-ui, sans-serif; font-variant-numeric: tabular-nums; }
header { display: flex; flex-wrap: wrap; gap: 12px 32px; align-items: end; justify-content: space-between; }
h1 { margin: 0; font-size: 22px; overflow-wrap: anywhere; }
h1 small { display: block; color: var(--dim); font-size: 13px; font-weight: 400; }
dl { display: flex; flex-wrap: wrap; gap: 8px 32px; margin: 0; }
dt { color: var(--dim); font-size: 12px; }
dd { margin: 0; } dd b { font-size: 22px; font-weight: 600; } dd small { font-size: 13px; }
.bad, .leak b { color: var(--bad); } .good { color: var(--good); } .late, .wait b { color: var(--late); }
section { margin-top: 14px; padding: 14px 16px; background: var(--panel); border: 1px solid var(--line);
  border-radius: 10px; }
.notice { background: var(--bad-fill); border-color: var(--bad); overflow-wrap: anywhere; }
.notice pre { max-height: 240px; margin: 6px 0 0; overflow: auto; font: 12px/1.6 var(--mono); white-space: pre-wrap; }
.notice pre:empty { display: none; }
.doubt { background: var(--late-fill); border-color: var(--late); } .doubt::first-letter { text-transform: uppercase; }
.heading { display: flex; flex-wrap: wrap; gap: 6px 16px; align-items: center; margin-bottom: 10px; color: var(--dim);
  font-size: 13px; }
h2 { margin: 0 auto 0 0; color: var(--text); font-size: 15px; }
code { font: 12px/1.6 var(--mono); overflow-wrap: anywhere; }
.empty { margin: 4px 0; color: var(--dim); }
.scroll { max-height: 480px; overflow: auto; }

#tracks { --moment: -1; touch-action: pan-y; }
.track { display: grid; grid-template-columns: minmax(80px, 170px) minmax(0, 4fr) 120px; gap: 12px; align-items: center;
  padding: 4px 0; border-top: 1px solid var(--line); }
.track.axis { padding: 0; border: 0; color: var(--dim); font-size: 12px; }
.ticks { display: flex; justify-content: space-between; }
.name b { display: block; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; font-weight: 600; }
.name span { display: block; color: var(--dim); font-size: 12px; }
.plot { position: relative; height: 36px; overflow: hidden; } .all .plot { height: 110px; }
.plot svg { display: block; width: 100%; height: 100%; shape-rendering: crispEdges; }
.plot .bytes, body:has(#by-bytes:checked) .plot .count:has(+ .bytes) { display: none; }
body:has(#by-bytes:checked) .plot .bytes { display: block; }
.plot::after { content: ""; position: absolute; inset: 0 auto 0 calc(var(--moment) * 100%); width: 1px;
  background: var(--text); }
#moment { display: block; width: 100%; height: 24px; margin: 0; accent-color: var(--dim); }
output { text-align: right; white-space: nowrap; }

.finding { display: grid; grid-template-columns: minmax(0, 1fr) minmax(0, 2.4fr); gap: 16px; padding: 8px 0;
  border-top: 1px solid var(--line); overflow-wrap: anywhere; }
.finding code { display: block; } .finding span { color: var(--dim); font-size: 12px; }

table { width: 100%; border-collapse: collapse; }
th, td { padding: 4px 10px 4px 0; text-align: left; border-bottom: 1px solid var(--line); overflow-wrap: anywhere; }
th { position: sticky; top: 0; background: var(--panel); }
th button { padding: 0; border: 0; background: none; color: var(--dim); font: inherit; font-size: 12px; cursor: pointer; }
th[aria-sort] button { color: var(--text); text-decoration: underline; }
#sites .count { width: 10%; text-align: right; white-space: nowrap; } td[data-value="0"] { color: var(--dim); }
i { display: inline-block; width: 10px; height: 10px; margin-right: 8px; border-radius: 3px; }
input[type="search"] { padding: 3px 8px; border: 1px solid var(--line); border-radius: 6px; background: var(--page);
  color: inherit; font: inherit; }

.owners { font: 12px var(--mono); }
.owners polyline { fill: none; stroke: var(--dim); stroke-linejoin: round; }
.owners text, .owners marker { fill: var(--dim); }
.owners .title { fill: var(--text); font-weight: 600; }
.owners .label { text-anchor: middle; paint-order: stroke; stroke: var(--panel); stroke-width: 6px; }
.node rect { fill: var(--panel); stroke: var(--dim); }
.node.resource rect { fill: var(--accent-fill); stroke: var(--accent); }
.node.root rect { fill: var(--page); stroke-dasharray: 4 3; }
.node.leaked rect { stroke: var(--bad); } .node.leaked.resource rect { fill: var(--bad-fill); }
.node.waiting rect { stroke: var(--late); } .node.waiting.resource rect { fill: var(--late-fill); }

@media (max-width: 640px) {
  body { padding: 12px 8px; } section { padding: 12px 10px; } dl { gap: 8px 20px; }
  .track { grid-template-columns: minmax(0, 1fr) auto; gap: 2px 12px; }
  .plot, .scale { grid-area: 2 / 1 / auto / -1; }
  .finding { grid-template-columns: minmax(0, 1fr); gap: 2px; }
  #sites tr:not([hidden]) { display: grid; grid-template-columns: repeat(20, 1fr); padding: 4px 0;
    border-bottom: 1px solid var(--line); }
  #sites thead { position: sticky; top: 0; background: var(--panel); }
  #sites th, #sites td { grid-column: span 7; padding: 1px 0; border: 0; } #sites tr > :nth-child(2) { grid-column: span 13; }
  #sites tr > .count { grid-column: span 4; width: auto; } #sites th.count { white-space: normal; }
}
`;
