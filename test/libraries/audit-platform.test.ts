// Checks the notes for frames and streams against TypeScript's declarations of pages and workers.
import { API } from "typescript/sync";
import { expect, test } from "vitest";
import { readDeclarations } from "../../dist/notes/generate/declarations.js";
import { webMedia } from "../../dist/notes/libraries/web-media.js";
import { root } from "../support/index.ts";

const api = new API({ cwd: root });
const program = api.createProgram([`${root}/src/index.ts`], {
  lib: ["lib.esnext.d.ts", "lib.dom.d.ts", "lib.webworker.d.ts"],
});
const libs = program.getSourceFileNames().filter((name) => /\/lib\.[\w.]+\.d\.ts$/.test(name));
const { bases, members } = readDeclarations(libs.map((name) => program.getSourceFile(name)));
api.close();

const lineage = (type) => [type, ...(bases.get(type) ?? []).flatMap(lineage)];
/** The declared members that a key reaches. */
const reached = (key) => {
  const [type, name] = key.split(".");
  return (name === undefined ? [key] : lineage(type).map((base) => `${base}.${name}`)).filter((each) =>
    members.has(each),
  );
};
const keys = Object.keys(webMedia.members);

test("every key names a declared member", () => {
  const exists = (key) =>
    /\.(constructor|\[\w+\])$/.test(key) ? bases.has(key.split(".")[0]) : reached(key).length > 0;
  expect(keys.filter((key) => !exists(key))).toEqual([]);
});

test("every method that takes or gives a frame has a note", () => {
  const counted = Object.keys(webMedia.types);
  const carriers = [...counted, "CanvasImageSource", "ImageBitmapSource", "TexImageSource"];
  const noted = new Set(keys.flatMap(reached));
  const involved = [...members.values()].filter(
    ({ isProperty, owner, parameters, result }) =>
      !isProperty &&
      !counted.includes(owner) &&
      [result, ...parameters].some((names) => carriers.some((name) => names.has(name))),
  );
  expect(involved.length).toBeGreaterThan(10);
  expect(involved.map(({ key }) => key).filter((key) => !noted.has(key))).toEqual([]);
});
