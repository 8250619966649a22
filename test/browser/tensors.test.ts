import { join } from "node:path";
import { buildSync } from "esbuild";
import { afterAll, expect, test } from "vitest";
import { Project } from "../../dist/compiler/index.js";
import { launchChromium, SOFTWARE_GPU } from "./chromium.ts";

const folder = join(import.meta.dirname, "tensors");
const project = new Project({ tsconfig: join(folder, "tsconfig.json") });
const stdin = { contents: project.compile(join(folder, "page.ts")).code, loader: "ts" as const, resolveDir: folder };
project.close();
// Minified, so that no class has its own name.
const [script] = buildSync({ stdin, bundle: true, minify: true, write: false, format: "esm" }).outputFiles;

const browser = await launchChromium(SOFTWARE_GPU);
afterAll(() => browser.close());

test.for(["webgl", "webgpu"])("TensorFlow.js gives right values and a flat count on %s", async (backend) => {
  const page = await browser.newPage();
  await page.route("**/*", (route) =>
    route.request().url().endsWith(".js")
      ? route.fulfill({ contentType: "text/javascript", body: script.text })
      : route.fulfill({ contentType: "text/html", body: "<!doctype html>" }),
  );
  // WebGPU needs a secure context, which localhost is. Requests are answered here, with no server.
  await page.goto("http://localhost/");
  const result = await page.evaluate(`import("/page.js").then(({ run }) => run("${backend}"))`);
  await page.close();
  expect(result).toEqual({ backend, values: [[65, 129, 193], [1, 4, 9], 7, 16, 4], custom: 9, counts: [0] });
});
