import { readFileSync } from "node:fs";
import { join } from "node:path";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { makeFolder, root, tsarc } from "../support/index.ts";

const library = `
  const grids = [];
  process.on("exit", () => console.log(grids.map((grid) => grid.freed).join()));
  export class Grid {
    freed = false;
    constructor(size) { this.size = size; grids.push(this); }
    #use() { if (this.freed) throw new Error("used after free"); return this.size; }
    free() { this.#use(); this.freed = true; }
    blur() { return new Grid(this.#use()); }
    merge(other) { this.size = this.#use() + other.#use(); other.free(); }
    cells() { const grid = this; return { get length() { return grid.#use(); } }; }
  }`;

test("the example of docs/notes.md is under 20 lines, and frees each grid once", async () => {
  const fences = new MarkdownIt().parse(readFileSync(join(root, "docs/notes.md"), "utf8"), {});
  const files = Object.fromEntries(
    fences
      .filter(({ info }) => info.startsWith("ts example="))
      .map(({ info, content }) => [info.split("=")[1], content]),
  );
  expect(files["tsarc.config.ts"].trim().split("\n").length).toBeLessThan(20);
  const cwd = makeFolder({
    ...files,
    "package.json": { type: "module" },
    "node_modules/voxels/package.json": { name: "voxels", version: "1.0.0", type: "module", main: "index.js" },
    "node_modules/voxels/index.js": library,
  });
  expect(await tsarc(["run", "main.ts"], { cwd })).toEqual({
    status: 0,
    stdout: "5\ntrue,true,true,true\n",
    stderr: "",
  });
});
