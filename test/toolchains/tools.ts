import { mkdtempSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as app from "../support/app.ts";
import { type Files, nodePath, root, write } from "../support/index.ts";
import { succeed } from "../support/packed.ts";

export const tools = process.env.TSARC_TEST_TOOLS!;

/** The files that the manual shows, by their titles. */
export const manual = Object.fromEntries(
  [...readFileSync(join(root, "docs/getting-started.md"), "utf8").matchAll(/^```\w+ title="(.*)"\n([^]*?)^```/gm)].map(
    ([, title, text]) => [title, text],
  ),
);

export const typescriptApp = {
  "tsconfig.json": { compilerOptions: { target: "es2022", module: "preserve" }, include: ["src"] },
  "src/thing.ts": app.thing,
  "src/queue.ts": app.queue,
};

/** A project from which tsarc and every tool resolve. */
export function makeProject(files: Files): string {
  const folder = mkdtempSync(join(tools, "project-"));
  write(folder, { "package.json": { type: "module" }, ...files });
  return folder;
}

export const bin = (name: string) => join(tools, "node_modules/.bin", name);

/** Runs Node, and gives what it printed on stdout. */
export const run = (args: string[], cwd: string, env?: Record<string, string>) => succeed(nodePath, args, cwd, env);
