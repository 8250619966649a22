// The report: one page that needs no other file. Its size depends on the number of sites, not of allocations.
import type { Cycle } from "../cycles.ts";
import { groupsOf } from "../groups.ts";
import type { Leak } from "../leaks.ts";
import type { Origin } from "../origins.ts";
import type { PeakWatch } from "../peak.ts";
import { formatSite } from "../sites.ts";
import type { Amount } from "../timeline.ts";
import type { Tracker } from "../tracker.ts";
import { doubtsOf, type Verdict } from "../verdict.ts";
import { CAUSES, duration, formatAmount, number, plural, size, total } from "../words.ts";
import { type Markup, markup } from "./html.ts";
import { interact } from "./interact.ts";
import { renderOwners } from "./owners.ts";
import { style } from "./style.ts";
import { colourOf, renderTracks, type Track, tracksOf } from "./tracks.ts";

/** How a program ended, if not well. */
export interface Ending {
  summary: string;
  detail?: string;
}

export interface Run {
  program: string;
  tracker: Tracker;
  verdict: Verdict;
  /** What only the collector could free when the program ended. */
  waiting: Leak[];
  ending: Ending | undefined;
}

function section(title: string, aside: Markup | string, body: Markup): Markup {
  return markup`<section><div class="heading"><h2>${title}</h2>${aside}</div>${body}</section>`;
}

function renderLeak({ origin, count, bytes, keeper, path }: Leak, className: "leak" | "wait"): Markup {
  return markup`<div class="finding ${className}">
    <div><b>${formatAmount(origin.type, count, bytes)}</b><code>${formatSite(origin.site)}</code></div>
    <div>${path.toReversed().map((owner) => markup`<code><span>owned by</span> ${owner}</code>`)}
      <span>kept by ${CAUSES[keeper]}</span></div>
  </div>`;
}

function renderCycle({ count, path, advice }: Cycle): Markup {
  return markup`<div class="finding cycle">
    <div><b>${number(count)} ×</b> ${advice}</div>
    <div>${path.map((owner) => markup`<code>${owner} <span>→</span></code>`)}</div>
  </div>`;
}

const COLUMNS = ["Made", "Peak", "At exit", "Leaked", "Peak bytes"];

function renderSites(origins: Origin[], leaks: Leak[], tracks: Track[]): Markup {
  const leaked = new Map<Origin, number>();
  for (const { origin, count } of leaks) leaked.set(origin, (leaked.get(origin) ?? 0) + count);
  const cells = (origin: Origin): Markup[] => {
    const { peak, now } = origin.live;
    return [origin.created, peak.count, now.count, leaked.get(origin) ?? 0, peak.bytes].map((value, column) => {
      const name = COLUMNS[column];
      const text = name === "Peak bytes" ? value > 0 && size(value) : number(value);
      return markup`<td class="count ${name === "Leaked" && value > 0 && "bad"}" data-value="${value}">${text}</td>`;
    });
  };
  const rows = origins
    .filter(({ role }) => role === "resource" || role === "holder")
    .sort((a, b) => b.created - a.created)
    .map(
      (origin) => markup`<tr class="${origin.role}" ${origin.role === "holder" && "hidden"}>
        <td><i style="background: ${colourOf(tracks, origin)}"></i>${origin.type}</td>
        <td><code>${formatSite(origin.site)}</code></td>${cells(origin)}
      </tr>`,
    );
  return markup`<div class="scroll"><table id="sites"><thead><tr>
    <th><button>Type</button></th><th><button>Made at</button></th>
    ${COLUMNS.map(
      (name, column) =>
        markup`<th class="count" ${column === 0 && markup`aria-sort="descending"`}><button>${name}</button></th>`,
    )}
  </tr></thead><tbody>${rows}</tbody></table></div>`;
}

function sum(amounts: readonly Amount[]): Amount {
  return { count: total(amounts), bytes: amounts.reduce((bytes, each) => bytes + each.bytes, 0) };
}

function renderFigures({ tracker, verdict, waiting }: Run): Markup {
  const { peak, now } = tracker.timeline.total;
  const made = tracker.origins.reduce((all, { role, created }) => all + (role === "resource" ? created : 0), 0);
  const figure = (name: string, { count, bytes }: Amount, className = ""): Markup =>
    markup`<div><dt>${name}</dt><dd class="${className}"><b>${number(count)}</b>
      ${bytes > 0 && markup`<small>${size(bytes)}</small>`}</dd></div>`;
  const isClean = verdict.waiting.length + doubtsOf(verdict).length === 0;
  return markup`<dl>
    ${figure("Made", { count: made, bytes: 0 })}
    ${figure("Peak", peak)}
    ${figure("Alive at exit", now)}
    ${figure("Cycles collected", { count: total(tracker.cycleLog.cycles), bytes: 0 })}
    ${waiting.length > 0 && figure("Waiting at the end", sum(waiting), "late")}
    ${figure("Leaked", sum(verdict.leaks), verdict.leaks.length > 0 ? "bad" : isClean ? "good" : "")}
  </dl>`;
}

function renderPeak({ groups, amount, time }: PeakWatch): Markup {
  const waiting = total(groups.filter(({ status, origin }) => status === "waiting" && origin.role === "resource"));
  const parts = [
    `At ${duration(time)}: ${plural(amount.count, "object")}`,
    amount.bytes > 0 && `, ${size(amount.bytes)}`,
    waiting > 0 && markup`. <span class="late">${number(waiting)} waiting for a collector</span>`,
    ". A box with no arrow to it is a running function's, unless it is amber.",
  ];
  return section("Owners at the peak", markup`<span>${parts}</span>`, renderOwners("peak", groups));
}

export function renderReport(run: Run): string {
  const { program, tracker, verdict, waiting, ending } = run;
  const { timeline, origins, live, peak } = tracker;
  const { cycles } = tracker.cycleLog;
  const { leaks, statuses } = verdict;
  const tracks = tracksOf(timeline);
  const controls = markup`<input id="filter" type="search" placeholder="Filter by type or file" aria-label="Filter">
    <label><input id="holders" type="checkbox"> Show holders</label>`;
  const measures = markup`<span>Each track has its own scale.</span>${
    timeline.total.peak.bytes > 0 &&
    markup`<label><input type="radio" name="measure" id="by-bytes" checked> Bytes</label>
      <label><input type="radio" name="measure"> Objects</label>`
  }`;
  const findings = (title: string, aside: string, items: Markup[]): Markup | false =>
    items.length > 0 && section(title, aside, markup`<div class="scroll" tabindex="0">${items}</div>`);
  const leakItems = leaks.map((leak) => renderLeak(leak, "leak"));
  const waitingItems = waiting.map((leak) => renderLeak(leak, "wait"));
  const waitingAside =
    verdict.waiting.length > 0
      ? "It could not run, so these may be garbage or still held"
      : "When the program ended. It then ran, and freed all that is not under Leaks";
  const legend = "An arrow points to what is owned. Red is leaked; amber waits for a collector.";
  return markup`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>${program} · tsarc report</title>
<link rel="icon" href="data:,">
<style>${{ source: style }}</style>
<header><h1><small>tsarc report</small>${program}</h1>${renderFigures(run)}</header>
${ending !== undefined && markup`<section class="notice"><b>${ending.summary}</b><pre>${ending.detail ?? ""}</pre></section>`}
${doubtsOf(verdict).map((doubt) => markup`<section class="notice doubt">${doubt}</section>`)}
${section("Live objects", measures, renderTracks(tracks, timeline))}
${findings("Leaks", "Alive, and reached by no module-level variable", leakItems)}
${findings("Waiting for the collector", waitingAside, waitingItems)}
${findings("Collected cycles", "Freed late, not leaked", cycles.map(renderCycle))}
${section("Owners at exit", legend, renderOwners("owners", groupsOf(live, statuses)))}
${peak !== undefined && peak.groups.length > 0 && renderPeak(peak)}
${section("Creation sites", controls, renderSites(origins, leaks, tracks))}
<script>(${{ source: interact.toString() }})();</script>
</html>
`.source;
}
