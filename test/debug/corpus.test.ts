// The report of every corpus program agrees with itself.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "vitest";
import { corpus, makeFolder } from "../support/index.ts";
import { runProgram } from "../support/precompiled.ts";

const folder = join(corpus, "programs");
const programs = readdirSync(folder).flatMap((file) => /^(.*)\.out$/.exec(file)?.[1] ?? []);
const toNumber = (text: string) => Number(text.replaceAll(",", ""));

function readReport(page: string) {
  const figures = [...page.matchAll(/<dt>(.*?)<\/dt><dd.*?><b>(.*?)</g)].map(([, name, n]) => [name, toNumber(n)]);
  const peaks = [...page.matchAll(/<b title="(.*?)">.*?peak ([\d,-]+)/g)].map(([, type, n]) => [type, toNumber(n)]);
  const rows = [...page.matchAll(/<tr class="resource".*?<\/i>(.*?)<.*?<code>(.*?)<(.*?)<\/tr>/gs)].map((match) => {
    const [made, peak, atExit, leaked, bytes] = [...match[3].matchAll(/data-value="(.*?)"/g)].map(([, n]) => +n);
    return { type: match[1], site: match[2], made, peak, atExit, leaked, bytes };
  });
  return { figures: Object.fromEntries(figures), peaks: Object.fromEntries(peaks), rows };
}

test.concurrent.for(programs)("%s", async (program, { expect }) => {
  const out = join(makeFolder(), "out.html");
  const { status, stdout, stderr } = await runProgram(`${program}.ts`, { cwd: folder }, ["--leaks", "--report", out]);
  expect({ status, stdout }, stderr).toEqual({
    status: 0,
    stdout: readFileSync(join(folder, `${program}.out`), "utf8"),
  });
  expect(stderr).toContain("tsarc: no leaks");

  const { figures, peaks, rows } = readReport(readFileSync(out, "utf8"));
  const sum = (column: string) => rows.reduce((total, row) => total + row[column], 0);
  expect(figures).toMatchObject({ Made: sum("made"), "Alive at exit": sum("atExit"), Leaked: sum("leaked") });
  expect(figures.Made).toBeGreaterThan(0);
  const lines = readFileSync(join(folder, `${program}.ts`), "utf8")
    .trimEnd()
    .split("\n");
  for (const { type, site, peak, atExit, bytes } of rows) {
    expect(Math.min(peak - 1, atExit, bytes), site).toBeGreaterThanOrEqual(0);
    expect(peaks[type] ?? figures.Peak, site).toBeGreaterThanOrEqual(peak);
    expect(type).not.toMatch(/^_|\$\d/);
    const [file, line] = site.split(":");
    expect(file).toBe(`${program}.ts`);
    // The last line of each program only prints a figure.
    expect(Number(line), `${type} at ${site}`).toBeLessThan(lines.length);
  }
});
