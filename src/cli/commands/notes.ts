// `tsarc notes`
import { writeFileSync } from "node:fs";
import { UsageError } from "../../compiler/api.ts";
import { generateNotes } from "../../notes/generate/index.ts";
import { count } from "../output.ts";

export interface NotesOptions {
  out?: string;
}

export function notes(name: string, { out }: NotesOptions): void {
  const { source, types, questions } = generateNotes(name, process.cwd());
  if (out === undefined) process.stdout.write(source);
  else create(out, source);
  const open =
    questions > 0 ? ` They are a draft: ${count(questions, "member")} marked QUESTION cannot be used yet.` : "";
  console.error(`Wrote notes for ${count(types, "type")} of ${name}.${open}`);
}

/** Never replaces a file: it may hold notes written by hand. */
function create(path: string, source: string): void {
  try {
    writeFileSync(path, source, { flag: "wx" });
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    throw new UsageError(
      code === "EEXIST"
        ? `${path} exists already. Delete it, or name another file.`
        : `Cannot write ${path}: ${message}`,
    );
  }
}
