// Refuses notes that name a type or a member which their package does not declare: such a note would do nothing.
import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { closest } from "fastest-levenshtein";
import type { Notes } from "../../notes/define.ts";
import { UsageError } from "../api.ts";
import { type Declared, declarationsIn } from "../types/declarations.ts";
import { Origins } from "../types/origins.ts";
import type { OpenProgram } from "../types/program.ts";

/** The file from which each loaded set of notes was read. */
export const notesFiles = new WeakMap<Notes, string>();

/** Notes that were read from a package itself. They cover all of it, and a program may import only a part. */
export const derivedNotes = new WeakSet<Notes>();

export interface Unknown {
  kind: Declared["kind"];
  name: string;
  /** The types or members that the package does declare. */
  declared: string[];
}

export function matchesKey(pattern: string, key: string): boolean {
  if (!pattern.endsWith("*")) return pattern === key;
  return key.startsWith(pattern.slice(0, -1)) && pattern.includes(".") === key.includes(".");
}

/** The names in `notes` that nothing in `declarations` has. It reads no further than it must. */
export function unknownNames(notes: Notes, declarations: Iterable<Declared>): Unknown[] {
  const members = Object.entries(notes.members ?? {});
  const resultTypes = members.flatMap(([, note]) => note.resultType ?? []);
  const wanted = {
    type: new Set([...Object.keys(notes.types ?? {}), ...(notes.uncounted ?? []), ...resultTypes]),
    member: new Set(members.map(([key]) => key)),
  };
  const wildcards = [...wanted.member].filter((key) => key.endsWith("*"));
  const seen = { type: [] as string[], member: [] as string[] };
  if (wanted.type.size + wanted.member.size === 0) return [];
  for (const declared of declarations) {
    for (const name of declared.kind === "type" ? [declared.name] : declared.keys) {
      seen[declared.kind].push(name);
      wanted[declared.kind].delete(name);
      if (declared.kind === "type") continue;
      for (const pattern of wildcards) if (matchesKey(pattern, name)) wanted.member.delete(pattern);
    }
    if (wanted.type.size + wanted.member.size === 0) return [];
  }
  return (["type", "member"] as const).flatMap((kind) =>
    [...wanted[kind]].map((name) => ({ kind, name, declared: seen[kind] })),
  );
}

/** Whether a package ships these notes, so that users cannot mend them. */
export function isShipped(notes: Notes): boolean {
  return /[/\\]node_modules[/\\]/.test(notesFiles.get(notes) ?? "");
}

/** The names in `notes` that the installed package lacks. `all` says which packages go together. */
export function lackingNames(program: OpenProgram, notes: Notes, all: readonly Notes[]): Unknown[] {
  const origins = new Origins(program);
  const packages = all
    .map((each) => [each.package, ...(each.also ?? [])])
    .filter((group) => group.includes(notes.package))
    .flat();
  const isInside = (path: string): boolean => packages.includes(origins.of(path).package ?? "");
  const paths = program.fileNames.filter(isInside);
  if (paths.length === 0) return [];
  const unknown = unknownNames(notes, declarationsIn(program, isInside));
  return unknown.filter(({ name }) => !isDeclaredElsewhere(name, paths));
}

/** Checks a project's own notes. Throws `UsageError`. */
export function checkNotes(program: OpenProgram, own: readonly Notes[], builtin: readonly Notes[]): void {
  for (const notes of own) {
    if (derivedNotes.has(notes) || isShipped(notes)) continue;
    const lacking = lackingNames(program, notes, [...builtin, ...own]);
    const messages = lacking.map((each) => describe(each, notes, notesFiles.get(notes)));
    if (messages.length > 0) throw new UsageError(messages.join("\n"));
  }
}

/** A program may import only part of a package, and the name may be in another part. */
function isDeclaredElsewhere(key: string, loaded: readonly string[]): boolean {
  const folder = /^.*\/node_modules\/(@[^/]+\/)?[^/]+/.exec(loaded[0])?.[0];
  if (folder === undefined) return false;
  const words = key.match(/[\p{ID_Continue}$]+/gu) ?? [];
  const mentions = (path: string): boolean => {
    const names = new Set(readFileSync(path, "utf8").match(/[\p{ID_Continue}$]+/gu));
    return words.every((word) => names.has(word));
  };
  const unloaded = readdirSync(folder, { recursive: true, encoding: "utf8" })
    .map((name) => join(folder, name).replaceAll("\\", "/"))
    .filter((path) => /\.d\.[cm]?ts$/.test(path) && !loaded.includes(path));
  // Packages often hold a second copy of the same declarations, which has nothing new.
  return !loaded.some(mentions) && unloaded.some(mentions);
}

function describe({ kind, name, declared }: Unknown, notes: Notes, file: string | undefined): string {
  const fix =
    declared.length > 0 ? `The nearest is "${closest(name, declared)}". Correct the name` : "Correct the name";
  const problem = `the notes for ${notes.package} name the ${kind} "${name}", which it does not declare. ${fix}, or remove the note.`;
  if (file === undefined) return problem[0].toUpperCase() + problem.slice(1);
  const lines = readFileSync(file, "utf8").split("\n");
  const forms = [`"${name}"`, `'${name}'`, `${name}:`];
  const line = lines.findIndex((text) => forms.some((form) => text.includes(form)));
  return `${relative(".", file)}${line < 0 ? "" : `:${line + 1}`}: ${problem}`;
}
