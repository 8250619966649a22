import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { LiveProject } from "../../dist/host/live.js";
import * as app from "../support/app.ts";
import { type Files, write } from "../support/index.ts";

function open(files: Files, entries = ["main.ts"]) {
  const cwd = app.makeApp({ "thing.ts": app.thing, "queue.ts": app.queue, ...files });
  const live = new LiveProject(() => ({ cwd, files: entries }));
  onTestFinished(() => live.close());
  const at = (name: string) => join(cwd, name);
  return { cwd, live, at, queueCounts: () => live.compile(at("queue.ts")).compiled.changed };
}

test("an edited text stands for the file until it is taken back", () => {
  const { live, at, queueCounts } = open({ "main.ts": app.queueOfStrings });
  expect(queueCounts()).toBe(false);
  live.edit(at("main.ts"), `\uFEFF${app.queueOfThings}`);
  expect(live.refresh()).toMatchObject({ edited: [at("main.ts")], affected: expect.arrayContaining([at("queue.ts")]) });
  expect([queueCounts(), live.sourceOf(at("main.ts")).text]).toEqual([true, app.queueOfThings]);
  live.edit(at("main.ts"), undefined);
  live.refresh();
  expect(queueCounts()).toBe(false);
});

test("an edited text needs no file", () => {
  const { live, at, queueCounts } = open({}, ["unsaved.ts"]);
  live.edit(at("unsaved.ts"), app.queueOfThings);
  expect(queueCounts()).toBe(true);
  expect(live.refresh()).toEqual({ edited: [], affected: [] });
});

test("while a file has a syntax error, the others are compiled against its last good text", () => {
  const { cwd, live, at, queueCounts } = open({ "main.ts": app.queueOfThings });
  expect(queueCounts()).toBe(true);
  write(cwd, { "main.ts": "const a = (;" });
  expect(live.refresh()).toEqual({ edited: [at("main.ts")], affected: [] });
  expect(() => live.compile(at("main.ts"))).toThrow("main.ts:1:12: syntax error");
  expect(queueCounts()).toBe(true);
  write(cwd, { "main.ts": app.queueOfStrings });
  live.refresh();
  expect([queueCounts(), live.syntaxErrors.size]).toEqual([false, 0]);
});
