import { readFileSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { afterAll, expect, test } from "vitest";
import { Project } from "../../dist/compiler/index.js";
import { launchChromium } from "./chromium.ts";

const folder = join(import.meta.dirname, "media");
const project = new Project({ tsconfig: join(folder, "tsconfig.json") });
const diagnostics = project.diagnostics();
const probe = readFileSync(join(folder, "probe.js"), "utf8");

function bundle(name) {
  const stdin = { contents: project.compile(join(folder, `${name}.ts`)).code, loader: "ts", resolveDir: folder };
  const { outputFiles } = buildSync({ stdin, bundle: true, write: false, format: "esm", banner: { js: `{${probe}}` } });
  return { contentType: "text/javascript", body: outputFiles[0].text };
}

const files = {
  "/": { contentType: "text/html", body: "<!doctype html>" },
  "/page.js": bundle("page"),
  "/worker.js": bundle("worker"),
};
project.close();

const browser = await launchChromium();
afterAll(() => browser.close());

/** Runs one export of the page's program in a page of its own. Requests are answered here, with no server. */
async function run(name) {
  const context = await browser.newContext();
  await context.route("**/*", (route) =>
    route.fulfill(files[new URL(route.request().url()).pathname] ?? { status: 404 }),
  );
  const page = await context.newPage();
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  // Codecs need a secure context, which localhost is.
  await page.goto("http://localhost/");
  const result = await page.evaluate(`import("/page.js").then((cases) => cases.${name}())`);
  const threads = await Promise.all([page, ...page.workers()].map((thread) => thread.evaluate("census()")));
  await context.close();
  return { result, errors, threads };
}

test("the programs compile cleanly", () => expect(diagnostics).toEqual([]));

test.for([
  { name: "framesAndBitmaps", result: ["red", "blue", "lime", 255, "red"], made: [8] },
  { name: "imageDecoder", result: "blue", made: [1] },
  { name: "videoCodec", result: ["red", "lime", "blue"], made: [120] },
  { name: "audioCodec", result: true, made: [21] },
  { name: "pipedStreams", result: ["red 0", "blue 7"], made: [4] },
  { name: "readersAndWriters", result: ["lime", "red", "lime", "blue", "red", "lime"], made: [4] },
  { name: "framesFromTheBrowser", result: ["lime", "lime", "lime"], made: [3] },
  { name: "trackProcessor", result: ["lime", "lime", "lime"], made: [3] },
  { name: "eitherContext", result: [255, 255], made: [2] },
  { name: "worker", result: ["red", "red 16", "blue 16"], made: [4, 4] },
  { name: "manyFrames", result: 9999, made: [20_001] },
])("$name: every frame is usable while it is needed, and closed afterwards", async ({ name, result, made }) => {
  expect(await run(name)).toEqual({ result, errors: [], threads: made.map((count) => ({ made: count, open: 0 })) });
});
