// The platform is described once. A method with no note is still safe, but makes what it is given GC-owned.
import { expect, test } from "vitest";
import { findEntry, mergeNotes } from "../../dist/notes/lookup.js";
import { standard } from "../../dist/notes/standard/index.js";
import { platformObjects } from "../../dist/notes/standard/objects.js";
import * as runtime from "../../dist/runtime/index.js";

const notes = mergeNotes([standard]);
const COLLECTIONS =
  /^((Array|Map|Set|WeakMap|WeakSet|Promise|Uint8Array|Iterator)(Constructor|Object)?|(Async)?Generator|ObjectConstructor|Reflect)$/;

test("every method of the standard collections on this engine has a note", () => {
  const keys = platformObjects()
    .filter(([owner]) => COLLECTIONS.test(owner))
    .flatMap(([owner, object]) =>
      Reflect.ownKeys(object)
        .filter(
          (key) => key !== "constructor" && typeof Object.getOwnPropertyDescriptor(object, key).value === "function",
        )
        .map((key) => `${owner}.${typeof key === "symbol" ? `[${key.description.replace(/^\w+\./, "")}]` : key}`),
    );
  expect(keys.length).toBeGreaterThan(150);
  expect(keys.filter((key) => findEntry(notes, [key]) === undefined)).toEqual([]);
});

test("every entry point that a note names exists", () => {
  const names = [...notes.members.values()].flatMap(({ via }) => (typeof via === "string" ? [via] : []));
  expect(names.filter((name) => typeof runtime[name] !== "function")).toEqual([]);
});
