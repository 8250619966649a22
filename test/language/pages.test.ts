// Programs as people write them. See cases.ts for the form of a page.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { shared } from "../support/precompiled.ts";
import { judge, modes, readPage } from "./cases.ts";

const folder = join(import.meta.dirname, "pages");

describe.for(readdirSync(folder))("%s", (name) => {
  const page = readPage(join(folder, name));
  let faults;
  beforeAll(async () => ({ faults } = await judge(page, shared)));

  describe.for(modes)("%s", (mode) => {
    test.for(page.cases.map(({ title }, index) => [title, index]))("%s", ([, index], { skip }) => {
      if (faults[mode][index] === undefined) skip();
      expect(faults[mode][index]).toEqual([]);
    });
  });
});
