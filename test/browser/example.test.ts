// The example page in Chromium, from the development server and built.
import { cpSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build, createServer, preview } from "vite";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { Sandbox } from "../support/sandbox.ts";
import { launchChromium } from "./chromium.ts";

const scratch = mkdtempSync(join(tmpdir(), "tsarc-example-"));
const address = { host: "127.0.0.1", port: 0 };
const config = {
  root: join(import.meta.dirname, "../../examples/vite"),
  logLevel: "error",
  cacheDir: join(scratch, "cache"),
  build: { outDir: join(scratch, "dist"), minify: false, reportCompressedSize: false },
  server: address,
  preview: address,
};

let browser;
beforeAll(async () => {
  browser = await launchChromium();
});
afterAll(async () => {
  await browser?.close();
  rmSync(scratch, { recursive: true, force: true });
});

async function expectFlatAndClimbing(server) {
  onTestFinished(() => server.close());
  const page = await browser.newPage();
  onTestFinished(() => page.close());
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  await page.goto(server.resolvedUrls.local[0]);
  await page.waitForFunction(() => Number(document.querySelector("#frames").textContent.slice(6)) >= 30);
  const seen = await page.evaluate(() => {
    const side = (name) => {
      const canvas = document.querySelector(`#${name} canvas`);
      const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
      return {
        live: Number(document.querySelector(`#${name} b`).textContent),
        picture: canvas.toDataURL(),
        edgePixels: data.filter((value, i) => i % 4 === 0 && value === 255).length,
      };
    };
    return {
      frames: Number(document.querySelector("#frames").textContent.slice(6)),
      with: side("with"),
      without: side("without"),
    };
  });
  expect(errors).toEqual([]);
  expect([seen.with.live, seen.without.live]).toEqual([0, 4 * seen.frames]);
  expect(seen.with.edgePixels).toBeGreaterThan(100);
  expect(seen.with.picture).toBe(seen.without.picture);
}

test("in development, live handles stay flat with tsarc and climb without", async () => {
  await expectFlatAndClimbing(await (await createServer(config)).listen());
});

test("built, live handles stay flat with tsarc and climb without", async () => {
  await build(config);
  await expectFlatAndClimbing(await preview(config));
});

const copy = new Sandbox();

test("both sides follow an edit, and an error shows on the page", async () => {
  cpSync(join(config.root, ".."), copy.folder, { recursive: true });
  const server = await (await createServer({ ...config, root: copy.path("vite") })).listen();
  onTestFinished(() => server.close());
  const page = await browser.newPage();
  onTestFinished(() => page.close());
  await page.goto(server.resolvedUrls.local[0]);
  await page.getByText(/^frame \d+/).waitFor();
  const source = readFileSync(copy.path("vite/filter.ts"), "utf8");

  copy.write("vite/filter.ts", source.replace("cv.imshow(canvas, edges);", "$& canvas.title = 'edited';"));
  await page.locator("#with canvas[title=edited]").waitFor();
  await page.locator("#without canvas[title=edited]").waitFor();

  copy.write("vite/filter.ts", source.replace("Size(5, 5)", "Size(4, 4)"));
  expect(await page.getByRole("alert").textContent()).toContain("ksize.width");
});
