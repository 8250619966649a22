import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import * as app from "../support/app.ts";
import { node } from "../support/index.ts";
import { bin, makeProject, manual, run, tools, typescriptApp } from "./tools.ts";

const edit = `writeFileSync("src/main.ts", ${JSON.stringify(app.queueOfThings)})`;

test("Vite 5 builds, and its server recompiles a module whose countedness changed", async () => {
  const cwd = makeProject({
    ...typescriptApp,
    "src/main.ts": app.queueOfStrings,
    "vite.config.js": manual["vite.config.js"],
    "drive.js": `import { writeFileSync } from "node:fs";
      import { setTimeout } from "node:timers/promises";
      import { build, createServer } from "vite5";
      const server = await createServer({ logLevel: "error", server: { middlewareMode: true, ws: false } });
      await server.ssrLoadModule("/src/main.ts");
      const counts = async () => (await server.transformRequest("/src/queue.ts")).code.includes("$arc");
      console.log(await counts());
      while (!server.watcher.getWatched()[process.cwd() + "/src"]?.includes("main.ts")) await setTimeout(50);
      ${edit};
      while (!(await counts())) await setTimeout(50);
      await server.ssrLoadModule("/src/main.ts");
      await server.close();
      await build({ logLevel: "error", build: { ssr: "src/main.ts" } });`,
  });
  expect(await run(["drive.js"], cwd)).toBe(`pushed\nfalse\n${app.queueOfThingsOutput}`);
  expect(await run(["dist/main.js"], cwd)).toBe(app.queueOfThingsOutput);
});

const rspack = (main: string, rest: string) =>
  makeProject({
    ...typescriptApp,
    "src/main.ts": main,
    "rspack.config.js": manual["rspack.config.js"],
    "drive.js": `import { execFileSync } from "node:child_process";
      import { writeFileSync } from "node:fs";
      import { rspack } from "@rspack/core";
      import config from "./rspack.config.js";
      const compiler = rspack({ ...config, mode: "development", devtool: "source-map" });
      const show = (error, stats) => {
        if (error || stats.hasErrors()) throw error ?? stats.toString();
        process.stdout.write(execFileSync(process.execPath, ["--enable-source-maps", "dist/main.cjs"]));
      };
      ${rest}`,
  });

test("Rspack strips the types of compiled code, and its maps lead to the source", async () => {
  expect(await run(["drive.js"], rspack(app.tricky, "compiler.run(show);"))).toBe(app.trickyOutput);
});

test("Rspack fails with each ownership error's place and fix", async () => {
  const { status, stderr } = await node(["drive.js"], { cwd: rspack(app.refused, "compiler.run(show);") });
  expect(status).toBe(1);
  expect(stderr).toMatch(/main\.ts:3:1: [^]*fix: [^]*main\.ts:4:1: /);
});

test("Rspack, watching, recompiles a module whose countedness changed", async () => {
  const watch = `let isEdited = false;
    compiler.watch({}, (error, stats) => {
      if (isEdited && ![...compiler.modifiedFiles].some((file) => file.endsWith("main.ts"))) return;
      show(error, stats);
      if (isEdited) process.exit();
      isEdited = true;
      ${edit};
    });`;
  expect(await run(["drive.js"], rspack(app.queueOfStrings, watch))).toBe(`pushed\n${app.queueOfThingsOutput}`);
});

test.for(["--turbopack", "--webpack"])(
  "Next.js with %s counts on the server and in client components",
  async (flag) => {
    const body = `const log = [];
    class Thing extends Managed { dealloc() { log.push("freed"); } }
    const queue = new Queue();
    queue.push(new Thing());
    log.push("pushed");
    queue.drop();
    log.push("dropped");`;
    const imports = `import { Managed } from "tsarc"; import { Queue } from "../lib/queue.js";`;
    const cwd = makeProject({
      "next.config.js": manual["next.config.js"].replace(
        "withTsarc({",
        `withTsarc({ turbopack: { root: ${JSON.stringify(tools)} },`,
      ),
      "lib/queue.js": `export class Queue { items = []; push(item) { this.items.push(item); } drop() { this.items.pop(); } }`,
      "app/layout.js": `export default function Layout({ children }) { return <html><body>{children}</body></html>; }`,
      "app/client.js": `"use client"; ${imports} export default function Client() { ${body} return <i>{log.join()}</i>; }`,
      "app/page.js": `${imports} import Client from "./client.js";
      export default function Page() { ${body} return <p><b>{log.join()}</b><Client /></p>; }`,
    });
    await run([bin("next"), "build", flag], cwd, { NEXT_TELEMETRY_DISABLED: "1" });
    const page = readFileSync(`${cwd}/.next/server/app/index.html`, "utf8");
    expect(page).toContain("<b>pushed,freed,dropped</b><i>pushed,freed,dropped</i>");
  },
);
