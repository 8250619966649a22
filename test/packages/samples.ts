// Small packages, written in the styles that published ones have, and a program that counts through them.
import type { Files } from "../support/index.ts";

/** The files of a package whose `index.js` is `code`. */
export function installed(name: string, code: string, manifest = {}, more: Files = {}): Files {
  const files = {
    "package.json": { name, version: "1.0.0", main: "index.js", ...manifest },
    "index.js": code,
    ...more,
  };
  return Object.fromEntries(Object.entries(files).map(([file, content]) => [`node_modules/${name}/${file}`, content]));
}

export const esm = { type: "module" };

const slot = `function Slot(){this.items=[]}Slot.prototype.put=function(){this.items=[].slice.call(arguments)};`;

/** An ES module whose dependency is CommonJS or, for a bundler that reads no CommonJS, an ES module too. */
export const shelf = (commonJs: boolean): Files => ({
  ...installed(
    "shelf",
    `import Slot from "slot";
    export { unused } from "./unused.js";
    export function shelf() { const slot = new Slot(); return { put: (item) => slot.put(item), clear: () => slot.put() }; }`,
    { ...esm, sideEffects: false },
    { "unused.js": `export const unused = (item) => [item];` },
  ),
  ...(commonJs
    ? installed("slot", `${slot}module.exports=Slot`)
    : installed("slot", `${slot}export default Slot`, esm)),
});

export const shelfUser = `import { shelf } from "shelf";
import { Thing } from "./thing.ts";
const kept = shelf();
kept.put(new Thing("a"));
console.log("put a");
kept.put(new Thing("b"));
console.log("put b");
kept.clear();
console.log("cleared");
`;
export const shelfOutput = "put a\nfreed a\nput b\nfreed b\ncleared\n";
