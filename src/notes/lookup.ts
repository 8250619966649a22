// Merges the notes of a package, and finds the entry for a member. The compiler and the runtime both look notes up here.
import type { Argument, Handle, MemberNote, Notes, TypeNote } from "./define.ts";

/** All the notes for one package. */
export interface MergedNotes {
  name: string;
  /** The notes that were merged, in order. */
  sources: Notes[];
  types: Map<string, TypeNote>;
  classes: Map<string, (value: Handle) => boolean>;
  root: Notes["root"];
  members: Map<string, MemberNote>;
  /** Keys that end in `*`, without it, longest first. */
  prefixes: [string, MemberNote][];
  defaults: NonNullable<Notes["defaults"]>;
}

/** Later notes extend earlier ones. */
export function mergeNotes(sources: Notes[]): MergedNotes {
  const entries = <T>(pick: (notes: Notes) => Record<string, T> | undefined): [string, T][] =>
    sources.flatMap((notes) => Object.entries(pick(notes) ?? {}));
  const roots = sources.flatMap((notes) => notes.root ?? []);
  const members = entries((notes) => notes.members);
  return {
    name: sources[0].package,
    sources,
    types: new Map(entries((notes) => notes.types)),
    classes: new Map(entries((notes) => notes.classes)),
    root: roots.length > 1 ? (value) => roots.some((root) => root(value)) : roots.at(0),
    members: new Map(members.filter(([key]) => !key.endsWith("*"))),
    prefixes: members
      .flatMap(([key, note]): [string, MemberNote][] => (key.endsWith("*") ? [[key.slice(0, -1), note]] : []))
      .reverse()
      .sort(([a], [b]) => b.length - a.length),
    defaults: Object.fromEntries(entries((notes) => notes.defaults)),
  };
}

/** The entry for the first of `keys` that has one. An exact key wins over any wildcard. */
export function findEntry(notes: MergedNotes, keys: readonly string[]): MemberNote | undefined {
  for (const key of keys) if (notes.members.has(key)) return notes.members.get(key);
  for (const key of keys) {
    const match = notes.prefixes.find(
      ([prefix]) => key.startsWith(prefix) && prefix.includes(".") === key.includes("."),
    );
    if (match !== undefined) return match[1];
  }
  return undefined;
}

/** Whether members with no entry follow the package's defaults. Elsewhere they are foreign code. */
export function hasDefaults(notes: MergedNotes): boolean {
  return notes.types.size > 0 && notes.name !== "standard";
}

/** The whole note for calling or reading the member `name`. `type` is the receiver's, if that is one of the package's. */
export function noteOfMember(
  notes: MergedNotes,
  use: "call" | "read",
  name: string,
  entry: MemberNote | undefined,
  type: TypeNote | undefined,
): MemberNote | undefined {
  if (use === "call" && type !== undefined && entry?.manual === undefined) {
    if (type.frees?.includes(name) || name === "[dispose]") return { ...entry, manual: "freesReceiver" };
  }
  if (!hasDefaults(notes) && type === undefined) return entry;
  // A call that only manages memory neither makes nor consumes anything, unless its entry says so.
  if (entry?.manual !== undefined) return { result: "borrowed", ...entry };
  return { result: use === "call" ? "owned" : "dependent", ...notes.defaults[use], ...entry };
}

/** The place of the callback, if the call does no more than run one and give a fresh or borrowed result. */
export function visitorAt(note: MemberNote): number | undefined {
  const at = note.args?.[0] === "borrowed" ? 1 : 0;
  const [first, ...others] = note.args?.slice(at) ?? [];
  if (typeof first !== "object" || first.callback === undefined || others.length > 0) return undefined;
  const words = Object.entries({ ...note, ...first }).flatMap(([word, value]) => (value === undefined ? [] : [word]));
  const { args, result } = first.callback;
  const onlyVisits =
    words.every((word) => ["result", "args", "callback", "flow"].includes(word)) &&
    [undefined, "fresh", "borrowed"].includes(note.result) &&
    [undefined, "borrowed", "held"].includes(args) &&
    [undefined, "held", "latest", "ignored"].includes(result);
  return onlyVisits ? at : undefined;
}

/** Whether one of the platform's notes is about its library objects, such as video frames, and not about holders. */
export function makesHandles({ result, receiver, args = [], rest, via }: MemberNote): boolean {
  const consumes = [receiver, rest, ...args].some(
    (each) => (typeof each === "object" ? each.keep : each) === "consumed",
  );
  return result === "owned" || result === "dependent" || consumes || typeof via === "function";
}

/** Whether the runtime must read a new object of this type, to learn what it refers to or how else it can be named. */
export function hasLinks({ owns, records, tree, identity, interior }: TypeNote): boolean {
  return (owns ?? records ?? tree ?? identity ?? interior) !== undefined;
}

/** Whether counting an object of this type takes no more than calling its `free` at the end. */
export function isSimple(note: TypeNote): boolean {
  const { free, owner, parts, called, overrides, consumedByConversion } = note;
  return free !== undefined && !(owner || parts || called || overrides || consumedByConversion || hasLinks(note));
}

/** The word for the argument at `index`. What a receiver `holds` needs no other owner. */
export function argumentOf(note: MemberNote, index: number): Argument | undefined {
  return note.args?.[index] ?? (index === 0 && note.holds !== undefined ? "borrowed" : note.rest);
}
