// Small sources that show when things are freed, with no library to start.

/** A module whose `Thing` prints as it is freed. */
export const thing = `import { Managed } from "tsarc";
export class Thing extends Managed {
  constructor(readonly name: string) { super(); }
  dealloc() { console.log("freed", this.name); }
}
`;

/** Given `Thing`, prints `used NAME`, `freed NAME` and `after`. */
export const use = (name: string) => `function use() {
  const thing = new Thing("${name}");
  console.log("used", thing.name);
}
use();
console.log("after");
`;

export const used = (name: string) => `used ${name}\nfreed ${name}\nafter\n`;

/** An installed package with one type of handle, and no notes. */
export const penPackage = (manifest: object = {}) => ({
  "node_modules/pens/package.json": { name: "pens", version: "1.2.0", type: "module", main: "index.js", ...manifest },
  "node_modules/pens/index.d.ts": "export class Pen { ink: number; cap(): void }",
  "node_modules/pens/index.js": `export class Pen { ink = 1; cap() { console.log("capped"); } }`,
});

export const penNotes = (rest = "") =>
  `{ package: "pens", ${rest} types: { Pen: { is: (pen) => "ink" in pen, free: (pen) => pen.cap(), frees: ["cap"] } } }`;

export const penProgram = `import { Pen } from "pens";
function write() { const pen = new Pen(); console.log("ink", pen.ink); }
write();
`;

/** With these files, `penProgram` gets an `untested-version` warning at 1:21. */
export const oldPens = { ...penPackage(), "tsarc.config.ts": `export default ${penNotes(`versions: "^2",`)};` };
