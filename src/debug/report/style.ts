export const style = `
:root { color-scheme: light dark; --page: light-dark(#f3f4f7, #14161b); --panel: light-dark(#fff, #1e2128);
  --text: light-dark(#1c2230, #e4e7ee); --dim: light-dark(#5f6879, #9aa3b4); --line: light-dark(#e0e3ea, #323743);
  --bad: light-dark(#c62f37, #ff7b80); --bad-fill: light-dark(#fdeeee, #3a2226); --good: light-dark(#17805c, #4ccf9f);
  --accent: light-dark(#2f7de1, #6aa8f7); --accent-fill: light-dark(#e9f2fd, #1f2f47);
  --mono: ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace; }
* { box-sizing: border-box; }
body { margin: 0 auto; max-width: 1240px; padding: 20px; background: var(--page); color: var(--text);
  font: 14px/1.45 system-ui, sans-serif; font-variant-numeric: tabular-nums; }
header { display: flex; flex-wrap: wrap; gap: 12px 32px; align-items: end; justify-content: space-between; }
h1 { margin: 0; font-size: 22px; overflow-wrap: anywhere; }
h1 small { display: block; color: var(--dim); font-size: 13px; font-weight: 400; }
dl { display: flex; flex-wrap: wrap; gap: 8px 32px; margin: 0; }
dt { color: var(--dim); font-size: 12px; }
dd { margin: 0; font-size: 22px; font-weight: 600; }
.bad { color: var(--bad); } .good { color: var(--good); }
section { margin-top: 14px; padding: 14px 16px; background: var(--panel); border: 1px solid var(--line);
  border-radius: 10px; }
.heading { display: flex; flex-wrap: wrap; gap: 6px 16px; align-items: center; margin-bottom: 10px; color: var(--dim);
  font-size: 13px; }
h2 { margin: 0 auto 0 0; color: var(--text); font-size: 15px; }
code { font: 12px/1.6 var(--mono); overflow-wrap: anywhere; }
.empty { margin: 4px 0; color: var(--dim); }
.scroll { max-height: 480px; overflow: auto; }

#tracks { position: relative; }
.track { display: grid; grid-template-columns: minmax(80px, 170px) minmax(0, 4fr) 76px; gap: 12px; align-items: center;
  padding: 4px 0; border-top: 1px solid var(--line); }
.track.axis { padding: 0; border: 0; color: var(--dim); font-size: 12px; }
.ticks { display: flex; justify-content: space-between; }
.name b { display: block; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; font-weight: 600; }
.name span { display: block; color: var(--dim); font-size: 12px; }
.track svg { width: 100%; height: 36px; shape-rendering: crispEdges; }
.track.all svg { height: 110px; }
output { text-align: right; white-space: nowrap; }
#cursor { position: absolute; top: 18px; bottom: 0; width: 1px; background: var(--text); pointer-events: none; }

.finding { display: grid; grid-template-columns: minmax(0, 1fr) minmax(0, 2.4fr); gap: 16px; padding: 8px 0;
  border-top: 1px solid var(--line); overflow-wrap: anywhere; }
.finding code { display: block; } .finding span { color: var(--dim); font-size: 12px; }

table { width: 100%; border-collapse: collapse; }
th, td { padding: 4px 10px 4px 0; text-align: left; border-bottom: 1px solid var(--line); overflow-wrap: anywhere; }
th { position: sticky; top: 0; background: var(--panel); }
th button { padding: 0; border: 0; background: none; color: var(--dim); font: inherit; font-size: 12px; cursor: pointer; }
th[aria-sort] button { color: var(--text); text-decoration: underline; }
.count { width: 11%; text-align: right; white-space: nowrap; } td[data-value="0"] { color: var(--dim); }
i { display: inline-block; width: 10px; height: 10px; margin-right: 8px; border-radius: 3px; }
input[type="search"] { padding: 3px 8px; border: 1px solid var(--line); border-radius: 6px; background: var(--page);
  color: inherit; font: inherit; }

#owners { font: 12px var(--mono); }
#owners polyline { fill: none; stroke: var(--dim); stroke-linejoin: round; marker-end: url(#arrow); }
#owners text, #arrow { fill: var(--dim); }
#owners .title { fill: var(--text); font-weight: 600; }
#owners .label { text-anchor: middle; paint-order: stroke; stroke: var(--panel); stroke-width: 6px; }
.node rect { fill: var(--panel); stroke: var(--dim); }
.node.resource rect { fill: var(--accent-fill); stroke: var(--accent); }
.node.root rect { fill: var(--page); stroke-dasharray: 4 3; }
.node.leaked rect { stroke: var(--bad); } .node.leaked.resource rect { fill: var(--bad-fill); }
`;
