// Decoding a tree ahead relies on the layout of TypeScript's client, so each node is compared with the client's own.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { openProgram } from "../../dist/compiler/types/program.js";
import { makeFolder, root } from "../support/index.ts";

const NAMES = [
  "expression name text initializer left operatorToken right body type arguments parameters modifiers members",
  "statements elements properties declarations typeArguments heritageClauses children jsDoc",
].flatMap((line) => line.split(" "));

function place(value) {
  if (!Array.isArray(value)) return value?.index ?? value;
  return [value.pos, value.end, value.hasTrailingComma, ...[...value].map(place)];
}

function describe(node, rows = []) {
  const children = [];
  node.forEachChild((child) => void children.push(child));
  const own = [node.index, node.kind, node.flags, node.pos, node.getStart(), node.end, node.parent?.index];
  rows.push(JSON.stringify([own, NAMES.map((name) => place(node[name])), children.map(place)]));
  for (const child of children) describe(child, rows);
  return rows;
}

test("a decoded tree is the client's own, node for node", () => {
  const cwd = makeFolder({
    "view.tsx": `/** Ünïcode 𝒳 {@link a} */ export const \\u0061 = <p id="é" {...{}}>text {[1, , 2,]}</p>;`,
    "typed.js": `/** @typedef {{ n: number }} N */
      /** @template T @param {T} a - one\n @param {N} [b]\n @returns {T} */ export function f(a, b,) { return a; }
      export class C { /** @type {string} */ #x = \`a\${f()}b\`; static {} }`,
    "empty.ts": "",
  });
  const language = join(root, "test/corpus/language");
  const programs = readdirSync(language).filter((name) => name.endsWith(".ts"));
  const files = ["view.tsx", "typed.js", "empty.ts", ...programs.map((name) => join(language, name))];
  const program = openProgram({ cwd, files });
  onTestFinished(() => program.close());
  expect(program.sources.length).toBeGreaterThanOrEqual(files.length);
  for (const source of program.sources) {
    const { buffer, byteOffset, byteLength } = source.view;
    const plain = new source.constructor(new Uint8Array(buffer, byteOffset, byteLength), new TextDecoder());
    expect(describe(source)).toEqual(describe(plain));
    for (const statement of source.statements) expect(Object.hasOwn(statement, "kind")).toBe(true);
  }
});
