// Live objects over time: one track for the total, and one for each of the fullest types.
import type { Timeline } from "../timeline.ts";
import { duration, type Markup, markup, number } from "./html.ts";

const COLOURS = ["#2f7de1", "#e8871e", "#1fa67a", "#9b5de5", "#d6569b", "#12a3b8", "#8f9a1b", "#a9714b"];
const OTHER = "#8a93a3";
const TICKS = 4;

export interface Track {
  name: string;
  colour: string;
  /** One for each sample, then the count at exit. */
  counts: number[];
}

/** A type beyond the last colour goes into one shared track. */
export function tracksOf({ types, samples, now }: Timeline): Track[] {
  const all = types
    .map((name, index) => ({ name, counts: [...samples, now].map(({ counts }) => counts[index] ?? 0) }))
    .sort((a, b) => Math.max(...b.counts) - Math.max(...a.counts));
  const tracks = all.slice(0, COLOURS.length).map((track, index) => ({ ...track, colour: COLOURS[index]! }));
  const rest = all.slice(COLOURS.length);
  if (rest.length > 0) tracks.push({ name: `${rest.length} more`, colour: OTHER, counts: sum(rest) });
  return tracks;
}

export function colourOf(tracks: readonly Track[], type: string): string {
  return tracks.find(({ name }) => name === type)?.colour ?? OTHER;
}

function sum(tracks: readonly { counts: number[] }[]): number[] {
  return tracks[0]!.counts.map((_, at) => tracks.reduce((total, { counts }) => total + counts[at]!, 0));
}

function area(counts: number[], top: number, colour: string): Markup {
  const steps = counts.map((count, at) => `V${top - count}H${at + 1}`).join("");
  return markup`<path d="M0 ${top}${steps}V${top}Z" fill="${colour}"/>`;
}

function row(name: string, layers: Track[], className: string): Markup {
  const counts = sum(layers);
  const peak = Math.max(...counts);
  // Each layer is drawn as the sum of itself and those below it, tallest first.
  const areas = layers.map(({ colour }, index) => area(sum(layers.slice(0, index + 1)), peak, colour)).reverse();
  return markup`<div class="track ${className}" data-counts="${counts.join()}">
    <div class="name"><b title="${name}">${name}</b><span>peak ${number(peak)}</span></div>
    <svg viewBox="0 0 ${counts.length} ${Math.max(peak, 1)}" preserveAspectRatio="none" role="img"
      aria-label="${name} over time, peak ${peak}">${areas}</svg>
    <output>${number(counts.at(-1)!)}</output>
  </div>`;
}

export function renderTracks(tracks: Track[], { samples, interval }: Timeline): Markup {
  if (tracks.length === 0) return markup`<p class="empty">The program made no Managed or library object.</p>`;
  const length = samples.length * interval;
  const ticks = Array.from(
    { length: TICKS + 1 },
    (_, tick) => markup`<span>${duration((length * tick) / TICKS)}</span>`,
  );
  return markup`<div id="tracks" data-interval="${interval}">
    <div class="track axis"><div></div><div class="ticks">${ticks}</div><output>at exit</output></div>
    ${row("All types", tracks, "all")}
    ${tracks.length > 1 && tracks.map((track) => row(track.name, [track], "one"))}
    <div id="cursor" hidden></div>
  </div>`;
}
