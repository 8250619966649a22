// Runs the examples of the README and of docs/. Words after a fence's language say what to do with it:
//   ```ts run               compile and run it; the next fence, ```text output, is what it prints
//   ```ts file=NAME.ts      a module that the page's examples import as "./NAME.ts"
//   ```ts reports=CODE      the compiler reports exactly the message CODE
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import MarkdownIt from "markdown-it";
import { beforeAll, describe, expect, test } from "vitest";
import { compileSandbox } from "../support/compile.ts";
import { root, Sandbox } from "../support/sandbox.ts";

const sandbox = new Sandbox();
const pages = readdirSync(root)
  .concat(readdirSync(join(root, "docs")).map((name) => `docs/${name}`))
  .filter((name) => name.endsWith(".md"));

const examples = pages.flatMap((page) => {
  const tokens = new MarkdownIt().parse(readFileSync(join(root, page), "utf8"), {});
  const fences = tokens.filter(({ type }) => type === "fence");
  return fences.flatMap(({ info, content, map }, index) => {
    const [, action, argument] = /^ts (run|file|reports)(?:=(\S+))?/.exec(info) ?? [];
    if (action === undefined) return [];
    const file = join(basename(page, ".md"), action === "file" ? argument : `line-${map[0] + 1}.ts`);
    sandbox.write(file, content);
    const output = fences[index + 1]?.info === "text output" ? fences[index + 1].content : undefined;
    return [{ place: `${page}:${map[0] + 1}`, action, argument, file, output }];
  });
});

let diagnostics;
beforeAll(() => {
  diagnostics = compileSandbox(sandbox);
}, 120_000);

describe("the docs' examples", () => {
  test.for(examples)("$place", { timeout: 60_000 }, ({ action, argument, file, output }) => {
    const reported = diagnostics.get(file);
    if (action === "reports") return expect(reported.map(({ code }) => code)).toEqual([argument]);
    expect(reported).toEqual([]);
    if (action !== "run") return;
    expect(output, "a ```text output fence must follow").toBeDefined();
    expect(sandbox.node(file.replace(/\.ts$/, ".js"))).toMatchObject({ status: 0, stdout: output });
  });
});
