// The report: one page that needs no other file. Its size depends on the number of sites, not of allocations.
import type { Cycle } from "../cycles.ts";
import { type Leak, total } from "../leaks.ts";
import type { Origin } from "../origins.ts";
import { formatSite } from "../sites.ts";
import type { Tracker } from "../tracker.ts";
import { type Markup, markup, number } from "./html.ts";
import { interact } from "./interact.ts";
import { renderOwners } from "./owners.ts";
import { style } from "./style.ts";
import { colourOf, renderTracks, type Track, tracksOf } from "./tracks.ts";

function section(title: string, aside: Markup | string, body: Markup): Markup {
  return markup`<section><div class="heading"><h2>${title}</h2>${aside}</div>${body}</section>`;
}

function renderLeak({ origin, count, cause, path }: Leak): Markup {
  return markup`<div class="finding leak">
    <div><b class="bad">${number(count)} × ${origin.type}</b><code>${formatSite(origin.site)}</code></div>
    <div>${path.toReversed().map((owner) => markup`<code><span>owned by</span> ${owner}</code>`)}
      <span>kept by ${cause}</span></div>
  </div>`;
}

function renderCycle({ count, path, advice }: Cycle): Markup {
  return markup`<div class="finding cycle">
    <div><b>${number(count)} ×</b> ${advice}</div>
    <div>${path.map((owner) => markup`<code>${owner} <span>→</span></code>`)}</div>
  </div>`;
}

function renderSites(origins: Origin[], leaks: Leak[], tracks: Track[]): Markup {
  const leaked = new Map<Origin, number>();
  for (const { origin, count } of leaks) leaked.set(origin, (leaked.get(origin) ?? 0) + count);
  const cell = (value: number, bad = false): Markup =>
    markup`<td class="count ${bad && "bad"}" data-value="${value}">${number(value)}</td>`;
  const rows = origins
    .filter(({ role }) => role === "resource" || role === "holder")
    .sort((a, b) => b.created - a.created)
    .map(
      (origin) => markup`<tr class="${origin.role}" ${origin.role === "holder" && "hidden"}>
        <td><i style="background: ${colourOf(tracks, origin.type)}"></i>${origin.type}</td>
        <td><code>${formatSite(origin.site)}</code></td>
        ${cell(origin.created)}${cell(origin.peak)}${cell(origin.live)}${cell(leaked.get(origin) ?? 0, leaked.has(origin))}
      </tr>`,
    );
  return markup`<div class="scroll"><table id="sites"><thead><tr>
    <th><button>Type</button></th><th><button>Made at</button></th>
    <th class="count" aria-sort="descending"><button>Made</button></th>
    ${["Peak", "At exit", "Leaked"].map((name) => markup`<th class="count"><button>${name}</button></th>`)}
  </tr></thead><tbody>${rows}</tbody></table></div>`;
}

export function renderReport(program: string, { timeline, origins, live, cycleLog }: Tracker, leaks: Leak[]): string {
  const { cycles } = cycleLog;
  const tracks = tracksOf(timeline);
  const made = origins.reduce((sum, { role, created }) => sum + (role === "resource" ? created : 0), 0);
  const figure = (name: string, value: number, className = ""): Markup =>
    markup`<div><dt>${name}</dt><dd class="${className}">${number(value)}</dd></div>`;
  const controls = markup`<input id="filter" type="search" placeholder="Filter by type or file" aria-label="Filter">
    <label><input id="holders" type="checkbox"> Show holders</label>`;
  const list = (items: Markup[]): Markup => markup`<div class="scroll">${items}</div>`;
  return markup`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>${program} · tsarc report</title>
<link rel="icon" href="data:,">
<style>${{ source: style }}</style>
<header>
  <h1><small>tsarc report</small>${program}</h1>
  <dl>
    ${figure("Made", made)}
    ${figure("Peak", Math.max(0, ...timeline.samples.map((sample) => sample.total)))}
    ${figure("Alive at exit", timeline.now.total)}
    ${figure("Cycles collected", total(cycles))}
    ${figure("Leaked", total(leaks), leaks.length > 0 ? "bad" : "good")}
  </dl>
</header>
${section("Live objects", "Each track has its own scale. Point at a moment to read it.", renderTracks(tracks, timeline))}
${leaks.length > 0 && section("Leaks", "Alive, and reached by no module-level variable", list(leaks.map(renderLeak)))}
${cycles.length > 0 && section("Collected cycles", "Freed late, not leaked", list(cycles.map(renderCycle)))}
${section("Owners at exit", "An arrow points to what is owned. Red is leaked.", renderOwners(live))}
${section("Creation sites", controls, renderSites(origins, leaks, tracks))}
<script>(${{ source: interact.toString() }})();</script>
</html>
`.source;
}
