// Writes notes as source text: a module that can be a project's tsarc.config.ts.
import { compileFunction } from "node:vm";
import type { MemberNote, Notes } from "../define.ts";
import type { InstalledPackage } from "./package-files.ts";

export interface Entry {
  key: string;
  note: MemberNote;
  /** Notes that could answer the question in `note.refuse`. */
  answers?: MemberNote[];
}

export interface Draft {
  /** Comment lines for the top of the module. */
  preface: string[];
  /** Lines of source for the note that all the types share. */
  handle: string[];
  /** Each type, with the source of its `is` if it has one of its own. */
  types: { name: string; is?: string }[];
  /** The source of the test for the library itself. */
  root?: string;
  defaults?: { read: MemberNote };
  members: Entry[];
}

function keyText(key: string): string {
  return /^[A-Za-z_$][\w$]*$/.test(key) ? key : JSON.stringify(key);
}

function valueText(value: unknown): string {
  if (typeof value === "function") return value.toString().replaceAll(/\s*\n\s*/g, " ");
  if (Array.isArray(value)) return `[${value.map(valueText).join(", ")}]`;
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const fields = Object.entries(value).map(([key, inner]) => `${keyText(key)}: ${valueText(inner)}`);
  return fields.length === 0 ? "{}" : `{ ${fields.join(", ")} }`;
}

function entryLines({ key, note, answers }: Entry): string[] {
  const entry = `${keyText(key)}: ${valueText(note)},`;
  return answers === undefined ? [entry] : [`// QUESTION: ${answers.map(valueText).join(" or ")}?`, entry];
}

function indented(lines: string[]): string[] {
  return lines.map((line) => `  ${line}`);
}

function block(name: string, lines: string[]): string[] {
  return lines.length === 0 ? [] : [`${name}: {`, ...indented(lines), "},"];
}

/** An entry that refuses its member until someone has replaced it with one of `answers`. */
export function question(key: string, text: string, ...answers: MemberNote[]): Entry {
  return { key, note: { refuse: `Answer its open question in the notes: ${text}` }, answers };
}

function fieldLines({ name, version }: InstalledPackage, draft: Draft): string[] {
  const typeLine = ({ name: type, is }: Draft["types"][number]): string =>
    `${keyText(type)}: ${is === undefined ? "handle" : `{ ...handle, is: ${is} }`},`;
  return [
    `package: ${valueText(name)},`,
    ...(version === undefined ? [] : [`versions: ${valueText(`~${version}`)},`]),
    ...(draft.root === undefined ? [] : [`root: ${draft.root},`]),
    ...block("types", draft.types.map(typeLine)),
    ...(draft.defaults === undefined ? [] : [`defaults: ${valueText(draft.defaults)},`]),
    ...block("members", draft.members.toSorted((a, b) => (a.key < b.key ? -1 : 1)).flatMap(entryLines)),
  ];
}

export function printNotes(installed: InstalledPackage, draft: Draft): string {
  return [
    ...draft.preface.map((line) => `// ${line}`),
    `import { defineNotes, type TypeNote } from "tsarc/notes";`,
    "",
    "const handle: TypeNote = {",
    ...indented(draft.handle),
    "};",
    "",
    "export default defineNotes({",
    ...indented(fieldLines(installed, draft)),
    "});",
    "",
  ].join("\n");
}

/** What the printed module would export. Its functions come from text, because they are copied into output as text. */
export function evaluateNotes(installed: InstalledPackage, draft: Draft): Notes {
  const lines = ["const handle = {", ...draft.handle, "};", "return {", ...fieldLines(installed, draft), "};"];
  return compileFunction(lines.join("\n"))() as Notes;
}
