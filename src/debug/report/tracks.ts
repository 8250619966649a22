// Live objects over time: one track for the total, and one for each of the fullest types.
import type { Origin } from "../origins.ts";
import type { Amount, Series, Timeline } from "../timeline.ts";
import { duration, number, size } from "../words.ts";
import { type Markup, markup } from "./html.ts";

const COLOURS = ["#2f7de1", "#e8871e", "#1fa67a", "#9b5de5", "#d6569b", "#12a3b8", "#8f9a1b", "#a9714b"];
const OTHER = "#8a93a3";
const TICKS = 4;
/** The height of a plot, in its own units. */
const HEIGHT = 200;

export interface Track {
  name: string;
  colour: string;
  /** One for each sample, then the amount at exit. */
  amounts: Amount[];
}

function amountsOf({ samples, now }: Series): Amount[] {
  return [...samples, now];
}

/** A type beyond the last colour goes into one shared track. */
export function tracksOf({ types }: Timeline): Track[] {
  const all = [...types]
    .sort(([, a], [, b]) => b.peak.bytes - a.peak.bytes || b.peak.count - a.peak.count)
    .map(([name, series], index) => ({ name, colour: COLOURS[index], amounts: amountsOf(series) }));
  const rest = all.splice(COLOURS.length);
  return rest.length === 0 ? all : [...all, { name: `${rest.length} more`, colour: OTHER, amounts: sum(rest) }];
}

export function colourOf(tracks: readonly Track[], { type, role }: Origin): string {
  return tracks.find(({ name }) => name === type && role === "resource")?.colour ?? OTHER;
}

function sum(tracks: readonly Track[]): Amount[] {
  const add = (at: number, measure: keyof Amount): number =>
    tracks.reduce((total, { amounts }) => total + amounts[at][measure], 0);
  return tracks[0].amounts.map((_, at) => ({ count: add(at, "count"), bytes: add(at, "bytes") }));
}

function most(amounts: Amount[], measure: keyof Amount): number {
  return Math.max(...amounts.map((amount) => amount[measure]));
}

/** Types need not peak at the same moment of an interval, so the layers share out the total's height. */
function plot(layers: Track[], amounts: Amount[], measure: keyof Amount): Markup {
  const top = most(amounts, measure);
  const whole = sum(layers);
  // Each layer is drawn as the sum of itself and those below it, tallest first.
  const areas = layers.map(({ colour }, index) => {
    const heights = sum(layers.slice(0, index + 1)).map((part, at) =>
      Math.ceil((HEIGHT * (part[measure] / whole[at][measure]) * amounts[at][measure]) / top || 0),
    );
    const steps = heights.map((height, at) => (height === heights[at + 1] ? "" : `V${HEIGHT - height}H${at + 1}`));
    return markup`<path d="M0 ${HEIGHT}${steps}V${HEIGHT}Z" fill="${colour}"/>`;
  });
  return markup`<svg class="${measure}" viewBox="0 0 ${amounts.length} ${HEIGHT}" preserveAspectRatio="none"
    aria-hidden="true">${areas.reverse()}</svg>`;
}

function reading({ count, bytes }: Amount): string {
  return bytes > 0 ? `${number(count)} · ${size(bytes)}` : number(count);
}

/** What the page's script shows for each moment. A repeat is left empty. */
function readings(texts: string[]): string {
  return texts.map((text, at) => (text === texts[at - 1] ? "" : text)).join("|");
}

function row(name: string, layers: Track[], amounts: Amount[], className: string): Markup {
  const peak = { count: most(amounts, "count"), bytes: most(amounts, "bytes") };
  return markup`<div class="track ${className}" data-readings="${readings(amounts.map(reading))}">
    <div class="name"><b title="${name}">${name}</b><span>peak ${reading(peak)}</span></div>
    <div class="plot">${plot(layers, amounts, "count")}${peak.bytes > 0 && plot(layers, amounts, "bytes")}</div>
    <output aria-live="off">${reading(amounts.at(-1)!)}</output>
  </div>`;
}

export function renderTracks(tracks: Track[], { total, interval, elapsed }: Timeline): Markup {
  if (tracks.length === 0) return markup`<p class="empty">No Managed or library object was counted.</p>`;
  const times = [...total.samples.map((_, at) => duration(at * interval)), "at exit"];
  const ticks = Array.from(
    { length: TICKS + 1 },
    (_, tick) => markup`<span>${duration((elapsed * tick) / TICKS)}</span>`,
  );
  const last = total.samples.length;
  return markup`<div id="tracks">
    <div class="track axis" data-readings="${readings(times)}">
      <div>Since the first object</div>
      <div class="scale"><div class="ticks">${ticks}</div>
        <input id="moment" type="range" max="${last}" value="${last}" aria-label="Moment"></div>
      <output aria-live="off">at exit</output>
    </div>
    ${row(tracks.length > 1 ? "All types" : tracks[0].name, tracks, amountsOf(total), "all")}
    ${tracks.length > 1 && tracks.map((track) => row(track.name, [track], track.amounts, "one"))}
  </div>`;
}
