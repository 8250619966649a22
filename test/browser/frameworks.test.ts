// A React page and a Vue page put a new 1080p matrix in state on every frame. RUN_SECONDS=60 runs each for a minute.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { createServer } from "vite";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { root, Sandbox } from "../support/sandbox.ts";
import { launchChromium } from "./chromium.ts";

/** Twice as many as fit in OpenCV's memory. */
const FRAMES = 260;
const seconds = Number(process.env.RUN_SECONDS ?? 0);

const scratch = new Sandbox();
const browser = await launchChromium();
afterAll(() => browser.close());

test.for(["examples/react", "test/browser/vue"])("%s", { timeout: (120 + seconds) * 1000 }, async (folder) => {
  const server = await createServer({
    root: join(root, folder),
    configFile: join(root, "examples/react/vite.config.js"),
    cacheDir: scratch.path(folder),
    logLevel: "error",
    server: { host: "127.0.0.1", port: 0 },
  });
  onTestFinished(() => server.close());
  const page = await browser.newPage();
  onTestFinished(() => page.close());
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  await page.goto((await server.listen()).resolvedUrls.local[0], { waitUntil: "commit" });
  const figures = () => page.locator("#figures").textContent({ timeout: 90_000 });

  await figures();
  await page.getByRole("button").click();
  await sleep(seconds * 1000);
  while (errors.length === 0 && parseInt(await figures()) < FRAMES) await sleep(200);
  expect(errors).toEqual([]);
  const text = await figures();
  if (seconds > 0) console.log(text);
  const [, wrong, , megabytes] = text.match(/\d+/g).map(Number);
  expect(wrong).toBe(0);
  expect(megabytes).toBeLessThan(400);
});
