// Draws an ownership graph. A node stands for all the objects of one origin, so that it stays small.
import { graphlib, layout } from "@dagrejs/dagre";
import type { Group } from "../groups.ts";
import { formatSite, NOWHERE } from "../sites.ts";
import { formatAmount, number } from "../words.ts";
import { type Markup, markup } from "./html.ts";

const MAX_NODES = 60;
const MAX_LINKS = 150;
const MAX_TEXT = 34;
/** The width of a character of the graph's monospaced font. */
const CHARACTER = 7.3;

interface Point {
  x: number;
  y: number;
}

/** Keeps the end, where a site has its line and column. */
function clip(text: string): string {
  const characters = Array.from(text);
  return characters.length > MAX_TEXT ? `…${characters.slice(1 - MAX_TEXT).join("")}` : text;
}

/** Links within a group, as in a linked list, are a line of text and not an arrow. */
function linesOf(group: Group): string[] {
  const { origin, count, bytes, links } = group;
  const lines = [count > 1 || bytes > 0 ? formatAmount(origin.type, count, bytes) : origin.type];
  if (origin.site !== NOWHERE) lines.push(formatSite(origin.site));
  if (links.has(group)) lines.push(`own each other ${[...links.get(group)!].join(" ")}`);
  return lines;
}

/** The first groups, each with one line of owners. */
function select(groups: Group[]): Group[] {
  const owners = new Map<Group, Group>();
  for (const group of groups.toReversed())
    for (const owned of group.links.keys()) if (owned !== group) owners.set(owned, group);
  const chosen = new Set<Group>();
  for (const group of groups) {
    for (
      let each: Group | undefined = group;
      each && !chosen.has(each) && chosen.size < MAX_NODES;
      each = owners.get(each)
    )
      chosen.add(each);
  }
  return [...chosen];
}

function renderNode(group: Group, box: Point & { width: number; height: number }): Markup {
  const lines = linesOf(group);
  return markup`<g class="node ${group.origin.role} ${group.status}"
      transform="translate(${box.x - box.width / 2} ${box.y - box.height / 2})">
    <title>${lines.join(" ")}</title><rect width="${box.width}" height="${box.height}" rx="6"/>
    ${lines.map((line, index) => markup`<text x="10" y="${18 + 16 * index}" class="${index === 0 && "title"}">${clip(line)}</text>`)}
  </g>`;
}

/** The first group is the one that the graph opens on. */
export function renderOwners(id: string, all: Group[]): Markup {
  if (all.length === 0) return markup`<p class="empty">No Managed or library object was alive.</p>`;
  const groups = select(all);
  const graph = new graphlib.Graph().setGraph({ rankdir: "LR", nodesep: 14, ranksep: 48, marginx: 4, marginy: 4 });
  groups.forEach((group, index) => {
    const width = Math.max(...linesOf(group).map((line) => clip(line).length)) * CHARACTER + 20;
    graph.setNode(String(index), { width, height: 12 + 16 * linesOf(group).length });
  });
  const links = groups
    .flatMap((group, from) => [...group.links].map(([to, labels]) => ({ from, to: groups.indexOf(to), labels })))
    .filter(({ from, to }) => to >= 0 && to !== from);
  for (const { from, to, labels } of links.slice(0, MAX_LINKS)) {
    const text = clip([...labels].join(" ").trim());
    graph.setEdge(String(from), String(to), { text, width: text.length * CHARACTER, height: 14, labelpos: "c" });
  }
  layout(graph);
  const edges = graph.edges().map((each: { v: string; w: string }) => {
    const { points, text, x, y } = graph.edge(each) as Point & { points: Point[]; text: string };
    return markup`<polyline points="${points.map((point) => `${point.x},${point.y}`).join(" ")}"/>
      ${text !== "" && markup`<text class="label" x="${x}" y="${y + 4}">${text}</text>`}`;
  });
  const { width, height } = graph.graph() as { width: number; height: number };
  const omitted = all.length - groups.length + Math.max(0, links.length - MAX_LINKS);
  return markup`<div class="scroll" tabindex="0" role="group" aria-label="Ownership graph">
    <svg id="${id}" class="owners" width="${width}" height="${height}">
      <marker id="${id}-arrow" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="7" markerHeight="7" orient="auto">
        <path d="M0 0L8 4L0 8Z"/></marker>
      <g marker-end="url(#${id}-arrow)">${edges}</g>
      ${groups.map((group, index) => renderNode(group, graph.node(String(index))))}
    </svg></div>
    ${omitted > 0 && markup`<p class="empty">${number(omitted)} smaller groups and links are not drawn.</p>`}`;
}
