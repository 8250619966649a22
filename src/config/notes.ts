// Loads the notes that are not built in: a project's own, and those that its dependencies ship.
import { existsSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { up } from "empathic/walk";
import { UsageError } from "../compiler/api.ts";
import { notesFiles } from "../compiler/check/notes.ts";
import type { Notes } from "../notes/define.ts";
import { evaluateDefault } from "./evaluate.ts";
import { dependencyFolders, type OnRead, readManifest } from "./packages.ts";
import { findMistake } from "./validate.ts";

const configNames = ["ts", "mts", "js", "mjs"].map((extension) => `tsarc.config.${extension}`);

/** The notes for a project in `directory`. Its own come last, so that they extend the others. */
export function loadNotes(directory: string, onRead?: OnRead): Notes[] {
  const shipped = dependencyFolders(directory, onRead).flatMap((folder) => shippedNotes(folder, onRead));
  const config = findConfig(directory, onRead);
  return config === undefined ? shipped : [...shipped, ...readNotes(config, onRead)];
}

/** The nearest `tsarc.config.ts`. */
export function findConfig(directory: string, onRead?: OnRead): string | undefined {
  return up(directory)
    .flatMap((folder) => configNames.map((name) => join(folder, name)))
    .find((path) => {
      onRead?.(path, "presence");
      return existsSync(path);
    });
}

/** What the package in `folder` names in its `"tsarc": { "notes": … }` field. */
export function shippedNotes(folder: string, onRead?: OnRead): Notes[] {
  const name = readManifest(folder, onRead)?.tsarc?.notes;
  if (name === undefined) return [];
  if (typeof name === "string" && existsSync(resolve(folder, name))) return readNotes(resolve(folder, name), onRead);
  throw new UsageError(
    `${relative(".", join(folder, "package.json"))}: "tsarc.notes" is ${JSON.stringify(name)}, which is no file of the package. Reinstall it, or tell its authors.`,
  );
}

function readNotes(file: string, onRead: OnRead): Notes[] {
  const list = [evaluateDefault(file, onRead)].flat();
  for (const notes of list) {
    const mistake = findMistake(notes);
    if (mistake !== undefined) throw new UsageError(`${relative(".", file)}: ${mistake}`);
    notesFiles.set(notes as Notes, file);
  }
  return list as Notes[];
}
