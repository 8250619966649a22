import { buildSync } from "esbuild";
import { afterAll, expect, test } from "vitest";
import { root } from "../support/sandbox.ts";
import { launchChromium } from "./chromium.ts";

const browser = await launchChromium();
afterAll(() => browser.close());

const program = `
  import { Managed, autorelease } from "./dist/index.js";
  const log = [];
  class Probe extends Managed { dealloc() { log.push("dealloc"); } }
  globalThis.finished = (async () => {
    autorelease(new Probe());
    for (let job = 0; job < 100; job++) await null;
    log.push("last job");
    await new Promise((resolve) => setTimeout(resolve));
    return [...log, "later task"];
  })();`;
const script = buildSync({ stdin: { contents: program, resolveDir: root }, bundle: true, write: false }).outputFiles[0]
  .text;

test("the run loop's pool drains after the promise jobs, in a page and in a Worker", async () => {
  const page = await browser.newPage();
  await page.addScriptTag({ content: script });
  const inWorker = page.evaluate((source) => {
    const worker = new Worker(URL.createObjectURL(new Blob([source, "finished.then(postMessage)"])));
    return new Promise((resolve) => worker.addEventListener("message", ({ data }) => resolve(data)));
  }, script);
  const expected = ["last job", "dealloc", "later task"];
  expect([await page.evaluate("finished"), await inWorker]).toEqual([expected, expected]);
});

test("debug mode works in a page", async () => {
  const contents = `
    import { liveObjects } from "./dist/debug/index.js";
    import { Managed, release } from "./dist/index.js";
    class Probe extends Managed {}
    const [, dead] = [new Probe(), new Probe()];
    release(dead);
    try { dead.size; } catch (error) { globalThis.result = [liveObjects(), error.message.split("\\n")[0]]; }`;
  const [bundle] = buildSync({ stdin: { contents, resolveDir: root }, bundle: true, write: false }).outputFiles;
  const page = await browser.newPage();
  await page.addScriptTag({ content: bundle.text });
  expect(await page.evaluate("result")).toEqual([
    [{ type: "Probe", site: "an unknown place", count: 1, bytes: 0 }],
    "tsarc: Probe was used after it was deallocated: .size was read.",
  ]);
});
