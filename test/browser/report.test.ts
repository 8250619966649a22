import { statSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, expect, test } from "vitest";
import { root, Sandbox } from "../support/sandbox.ts";
import { launchChromium } from "./chromium.ts";

const NAME = `</script><img src=x onerror="document.title='ran'">`;
const FILE = "a <b> & ü.ts";
const sandbox = new Sandbox({
  [FILE]: `
    import { bridgeRetained, Managed } from "tsarc";
    class Particle extends Managed {}
    class Odd extends Managed { parts = new Map<string, Particle>(); }
    Object.defineProperty(Odd, "name", { value: ${JSON.stringify(NAME)} });
    for (let round = 0; round < 100; round++) {
      const burst: Particle[] = [];
      for (let index = 0; index < 1000; index++) burst.push(new Particle());
    }
    const parts = () => new Map([[${JSON.stringify(NAME)}, new Particle()]]);
    { const odd = new Odd(); odd.parts = parts(); bridgeRetained(odd); }`,
});

const browser = await launchChromium();
const page = await browser.newPage();
const events = [];
afterAll(() => browser.close());
beforeAll(async () => {
  const result = sandbox.node(join(root, "dist/cli/main.js"), "run", "--report", "out.html", FILE);
  expect(result).toEqual({ status: 0, stdout: "", stderr: "tsarc: wrote out.html\n" });
  page.on("pageerror", (error) => events.push(error.message));
  page.on("request", (request) => events.push(request.url()));
  await page.goto(pathToFileURL(sandbox.path("out.html")).href);
});

const texts = (selector: string) => page.locator(selector).allTextContents();

test("the page is small, loads nothing else, and shows the totals", async () => {
  expect(events).toEqual([page.url()]);
  expect(statSync(sandbox.path("out.html")).size).toBeLessThan(100_000);
  expect(await texts("dd")).toEqual(["100,002", "1,000", "2", "0", "2"]);
});

test("names from the program stay text", async () => {
  expect(await page.title()).toBe(`${FILE} · tsarc report`);
  expect(await page.locator("img").count()).toBe(0);
  expect(await texts(".track.one b")).toEqual(["Particle", NAME]);
  expect((await texts(".leak code")).join()).toContain(`[${JSON.stringify(NAME)}]`);
});

test("the graph shows what is left, with its edges", async () => {
  expect(await page.locator("#owners .node.leaked").count()).toBe(3);
  expect((await texts("#owners .label")).sort()).toEqual([".parts", "[…]"]);
});

test("pointing at the timeline reads that moment", async () => {
  const total = page.locator(".track.all output");
  expect(await total.textContent()).toBe("2");
  await page.locator(".track.all svg").hover();
  expect(await page.locator(".axis output").textContent()).toMatch(/\d ms$/);
  await page.locator("h1").hover();
  expect(await page.locator(".axis output").textContent()).toBe("at exit");
});

test("the sites can be sorted and filtered", async () => {
  const column = (index: number) => texts(`#sites tbody tr:visible td:nth-child(${index})`);
  expect(await column(3)).toEqual(["100,000", "1", "1"]);
  await page.getByRole("button", { name: "Leaked" }).click();
  expect(await column(6)).toEqual(["1", "1", "0"]);
  await page.getByLabel("Filter").fill("array");
  expect(await column(1)).toEqual([]);
  await page.getByLabel("Show holders").check();
  expect(await column(3)).toContain("100");
});
