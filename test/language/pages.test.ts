// Programs as people write them. See cases.ts for the form of a page.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { judge, readPage } from "./cases.ts";

const folder = join(import.meta.dirname, "pages");

const runs = readdirSync(folder).flatMap((name) => ["optimised", "not optimised"].map((mode) => [name, mode]));

describe.for(runs)("%s, %s", ([name, mode]) => {
  const page = readPage(join(folder, name));
  let faults;
  beforeAll(async () => ({ faults } = await judge(page, mode === "optimised")));

  test.for(page.cases.map(({ title }, index) => [title, index]))("%s", ([, index], { skip }) => {
    if (faults[index] === undefined) skip();
    expect(faults[index]).toEqual([]);
  });
});
