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
  "crowd.ts": `
    import { bridgeRetained, Managed } from "tsarc";
    class Leaf extends Managed {}
    ${Array.from({ length: 40 }, (_, index) => `const kept${index} = [new Leaf()];`).join("\n")}
    { bridgeRetained([[[new Leaf()]]]); }
    await new Promise((resolve) => setTimeout(resolve, 300));
    throw new Error(${JSON.stringify(NAME)});`,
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
  expect(await texts("dd b")).toEqual(["100,002", "1,000", "2", "0", "2"]);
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
  await page.locator(".all .plot").hover();
  expect(await page.locator(".axis output").textContent()).toMatch(/\d m?s$/);
  await page.locator("h1").hover();
  expect(await page.locator(".axis output").textContent()).toBe("at exit");
});

test("the timeline works by keyboard", async () => {
  await page.getByRole("slider").press("Home");
  expect(await page.locator(".axis output").textContent()).toBe("0 ms");
  await page.getByRole("slider").press("End");
  expect(await page.getByRole("slider").getAttribute("aria-valuetext")).toBe("at exit: 2");
});

test("the owners at the peak are those of the fullest moment", async () => {
  expect((await texts("#peak .title")).sort()).toEqual(["1,000 × Particle", "Array"]);
});

test("on a phone, a crashed run says so, fits the screen, opens on the leak and answers to touch", async () => {
  expect(sandbox.node(join(root, "dist/cli/main.js"), "run", "--report", "crowd.html", "crowd.ts").status).toBe(1);
  const phone = await browser.newPage({ viewport: { width: 375, height: 700 }, hasTouch: true });
  await phone.goto(pathToFileURL(sandbox.path("crowd.html")).href);
  expect(await phone.locator(".notice").textContent()).toContain(`The program crashed.Error: ${NAME}`);
  expect(await phone.evaluate(() => document.documentElement.scrollWidth)).toBe(375);

  const frame = await phone.locator(".scroll:has(#owners)").boundingBox();
  const leak = await phone.locator("#owners .leaked.resource").boundingBox();
  expect(leak.x >= frame.x && leak.x + leak.width <= frame.x + frame.width).toBe(true);
  expect(leak.y >= frame.y && leak.y + leak.height <= frame.y + frame.height).toBe(true);

  // Nothing is made or freed during the wait, so only an axis that runs to the exit has this moment.
  await phone.locator(".all .plot").tap({ position: { x: 320, y: 20 } });
  const [time, unit] = (await phone.locator(".axis output").textContent()).split(" ");
  expect(Number(time) * { ms: 1, s: 1000 }[unit]).toBeGreaterThan(250);
  expect(await phone.locator(".all output").textContent()).toBe("41");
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
