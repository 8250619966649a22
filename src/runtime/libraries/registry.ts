// The libraries that the running program has notes for, and which of them an object belongs to.
import type { MemberNote, Notes, TypeNote } from "../../notes/define.ts";
import { findEntry, hasLinks, isSimple, type MergedNotes, mergeNotes } from "../../notes/lookup.ts";
import { Flag, headerOf, isObject, Kind } from "../core/header.ts";
import { setEdge } from "../core/edges.ts";
import { adopt } from "../core/holders.ts";
import { shared } from "../core/shared.ts";
import { hoisted, type Hoisted } from "../core/sites.ts";
import { addPart } from "./recognise.ts";
import { freeLater } from "./frees.ts";
import { readLinks, relativesOf } from "./links.ts";
import { prepareKind } from "./unseen.ts";
import { recordAliases } from "./wrappers.ts";

export interface Library {
  notes: MergedNotes;
  kinds: Kind[];
}

/** The library itself, or a namespace or class in it, with the names under which notes know it. */
export interface Part {
  library: Library;
  names: string[];
}

export const registry = shared("libraries", {
  byName: new Map<string, Library>(),
  all: [] as Library[],
  parts: new WeakMap<object, Part>(),
  /** The prototypes of objects that no library has claimed. */
  strangers: new WeakSet<object>(),
});

function kindFrom(name: string, note: TypeNote): Kind {
  const kind: Kind = Object.assign(new Kind(), note, { name });
  if (note.called !== undefined || note.overrides !== undefined || note.consumedByConversion)
    kind.prepare = prepareKind;
  if (note.freeAsync !== undefined) kind.free = (value, header) => freeLater(note.freeAsync!(value), header);
  if (note.tree !== undefined) kind.relatives = relativesOf;
  // Foreign code can read the parts out of the whole, as it can a model's layers, and keep them for longer.
  else if (note.parts !== undefined)
    kind.relatives = ({ edges = [] }) => edges.flatMap((edge) => (edge && edge.flags & Flag.LIBRARY ? [edge] : []));
  if (hasLinks(note)) {
    kind.link = (value, header, kinds) => {
      recordAliases(value, header, kind);
      for (const key of kind.records ?? []) setEdge(header, key, adopt(Reflect.get(value, key)));
      readLinks(value, kind, kinds);
    };
  }
  kind.simple = isSimple(note);
  return kind;
}

/** The library that these notes describe. The first module to give notes for a package gives them for all. */
export function libraryOf(...sources: Notes[]): Library {
  let library = registry.byName.get(sources[0].package);
  if (library === undefined || library.notes.sources.length < sources.length) {
    const notes = mergeNotes(sources);
    library = { notes, kinds: [...notes.types].map(([name, note]) => kindFrom(name, note)) };
    registry.byName.set(notes.name, library);
    registry.all = [...registry.byName.values()];
    registry.strangers = new WeakSet();
  }
  return library;
}

/** The named kinds of a library. */
export function kindsOf(library: Hoisted<Library>, ...names: string[]): Kind[] {
  return names.flatMap((name) => hoisted(library).kinds.find((kind) => kind.name === name) ?? []);
}

/** The note for calls of the member that notes list under `key`. */
export function entryOf(library: Hoisted<Library>, key: string): MemberNote {
  const { notes } = hoisted(library);
  return { ...notes.defaults.call, ...findEntry(notes, [key]) };
}

/** Runs a note's test, which is given objects of every sort. A test that throws counts as failed. */
export function passes(test: ((value: object) => boolean) | undefined, value: object): boolean {
  try {
    return test !== undefined && Boolean(test(value));
  } catch {
    return false;
  }
}

/** The library that has a counted type for `value`. */
export function libraryOfHandle(value: object): Library | undefined {
  const kind = headerOf(value)?.kind;
  const counted = kind && registry.all.find(({ kinds }) => kinds.includes(kind));
  return counted ?? registry.all.find(({ kinds }) => kinds.some((each) => passes(each.is, value)));
}

/** Records that `value` is a library, or the export of one that has this name. */
export function imported<T>(library: Hoisted<Library>, value: T, name?: string): T {
  if (isObject(value) && !registry.parts.has(value)) addPart(hoisted(library), value, name);
  return value;
}
