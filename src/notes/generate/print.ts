// Writes notes as a module that can be a project's tsarc.config.ts.
import type { MemberNote } from "../define.ts";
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
  types: string[];
  defaults?: { read: MemberNote };
  members: Entry[];
}

function keyText(key: string): string {
  return /^[A-Za-z_$][\w$]*$/.test(key) ? key : JSON.stringify(key);
}

function valueText(value: unknown): string {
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

export function printNotes({ name, version }: InstalledPackage, draft: Draft): string {
  return [
    ...draft.preface.map((line) => `// ${line}`),
    `import { defineNotes, type TypeNote } from "tsarc/notes";`,
    "",
    "const handle: TypeNote = {",
    ...indented(draft.handle),
    "};",
    "",
    "export default defineNotes({",
    ...indented([
      `package: ${valueText(name)},`,
      ...(version === undefined ? [] : [`versions: ${valueText(`~${version}`)},`]),
      ...block(
        "types",
        draft.types.toSorted().map((type) => `${keyText(type)}: handle,`),
      ),
      ...(draft.defaults === undefined ? [] : [`defaults: ${valueText(draft.defaults)},`]),
      ...block("members", draft.members.toSorted((a, b) => (a.key < b.key ? -1 : 1)).flatMap(entryLines)),
    ]),
    "});",
    "",
  ].join("\n");
}
