// The safe default for code that tsarc does not compile: what it is given, or can read out of that, becomes GC-owned.
import { isMap, isSet } from "./brands.ts";
import { addEdge, edgeOf, forgetEdges, propertiesIn } from "./edges.ts";
import { collectLibraryObject, giveToCollector, pin } from "./gc-owned.ts";
import { create, debug, Flag, type Header, headerOf, type Slots } from "./header.ts";
import { leftAlone } from "./left-alone.ts";
import { drop, dropAll } from "./release.ts";

/** The key of the edge that owns the elements of a subclass of Array, Map or Set. */
export const CONTENTS = Symbol.for("tsarc.contents");

/** Foreign code is about to get `value`. */
export function escape<T>(value: T): T {
  const header = headerOf(value);
  if (header !== undefined && (header.flags & Flag.EXPOSED) === 0) expose(value as object, header, false);
  return value;
}

/** As `escape`, for code that counts by hand, and so retains any Managed object that it keeps. */
export function escapeUnlessManaged<T>(value: T): T {
  const header = headerOf(value);
  if (header !== undefined && (header.flags & Flag.EXPOSED) === 0) expose(value as object, header, true);
  return value;
}

/** Releases `references` to GC-owned values, and runs `handedOver` for library objects that only the collector owns. */
export function leaveToCollector(references: [object, Header][]): void {
  dropAll(references.map(([, header]) => header));
  for (const [value, header] of references) if (header.count === 1) header.kind?.handedOver?.(value);
}

function expose(root: object, rootHeader: Header, sparesManaged: boolean): void {
  const work: [object, Header][] = [[root, rootHeader]];
  const needless: [object, Header][] = [];
  leftAlone.escapes++;
  for (const [value, header] of work) {
    if (header.flags & Flag.EXPOSED || header.extra?.bridges) continue;
    if (header.flags & Flag.MANAGED) {
      if (!sparesManaged) pin(header);
      continue;
    }
    header.flags |= Flag.EXPOSED;
    debug.observer?.exposed?.(header, value);
    if (ArrayBuffer.isView(value)) guardView(value, header);
    else if (header.edges !== undefined || header.extra !== undefined) exposeContents(value, header, work, needless);
    for (const each of header.kind?.relatives?.(header) ?? [])
      if (each.value !== undefined) work.push([each.value, each]);
    if (header.flags & Flag.GC_OWNED) continue;
    if (header.flags & Flag.LIBRARY) collectLibraryObject(value, header);
    // A library keeps this value, so a reference held by the JavaScript collector might never be given up.
    else if (header.flags & Flag.INTERIOR) pin(header);
    // A collection or a promise that owns nothing any more needs no owner, unless something waits for it to die.
    else if (header.flags & Flag.OPAQUE || header.edges !== undefined || header.extra?.weak !== undefined) {
      header.count++;
      giveToCollector(value, header);
    }
  }
  leaveToCollector(needless);
}

/** Queues what can be read out of `holder`. The JavaScript collector sees those links, so the edges are not needed. */
function exposeContents(holder: object, header: Header, work: [object, Header][], needless: [object, Header][]): void {
  const readable = new Map<Header, object>();
  for (const each of readableIn(holder, header)) {
    const inner = headerOf(each);
    if (inner !== undefined) readable.set(inner, each as object);
  }
  const shown = header.extra?.shows !== undefined;
  if (shown) header.extra!.shows = undefined;
  for (const [inner, value] of readable) if (shown || !(inner.flags & Flag.MANAGED)) work.push([value, inner]);
  // A library object, a generator or an iterator may need what it owns for longer than it refers to it.
  const keepsEdges =
    header.flags & (Flag.LIBRARY | Flag.PART | Flag.GENERATOR) || (shown && header.flags & Flag.OPAQUE);
  for (const owner of [header, header.extra?.named, edgeOf(header, CONTENTS)]) {
    if (owner === undefined) continue;
    owner.flags |= Flag.EXPOSED;
    const edges: Slots = owner.edges ?? [];
    for (const [index, edge] of edges.entries()) {
      const value = edge && readable.get(edge);
      if (value === undefined) continue;
      if (edge!.flags & Flag.MANAGED) work.push([value, edge!]);
      else if (!keepsEdges && !edge!.extra?.bridges) {
        needless.push([value, edge!]);
        edges[index] = undefined;
      }
    }
    if (!keepsEdges && !edges.some(Boolean)) forgetEdges(owner);
  }
}

function readableIn(holder: object, header: Header): unknown[] {
  const shown = header.extra?.shows ?? [];
  if (Array.isArray(holder) && header.flags & Flag.COLLECTION && header.extra?.named === undefined)
    return holder as unknown[];
  const entries: unknown[] = isMap(holder)
    ? [...Map.prototype.keys.call(holder), ...Map.prototype.values.call(holder)]
    : isSet(holder)
      ? [...Set.prototype.values.call(holder)]
      : [];
  return [...shown, ...entries, ...propertiesIn(holder)];
}

/**
 * Guards a view that foreign code has. That code may make another view of the same bytes and drop this one. A
 * `subarray` is followed, but what is made from `buffer` cannot be, so reading `buffer` pins the memory.
 */
function guardView(view: ArrayBufferView, header: Header): void {
  const prototype = Object.getPrototypeOf(view) as Record<string, unknown>;
  const buffer = (): unknown => (pin(header), Reflect.get(prototype, "buffer", view));
  Reflect.defineProperty(view, "buffer", { get: buffer, configurable: true });
  const { subarray } = prototype;
  if (typeof subarray !== "function") return;
  const value = (...range: unknown[]): unknown => {
    const part = subarray.apply(view, range) as ArrayBufferView;
    const inner = create(part, Flag.OPAQUE | Flag.PART);
    header.count++;
    addEdge(inner, header);
    escape(part);
    drop(inner);
    return part;
  };
  Reflect.defineProperty(view, "subarray", { value, writable: true, configurable: true });
}
