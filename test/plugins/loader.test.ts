import { join } from "node:path";
import { expect, test } from "vitest";
import loader from "../../dist/plugins/loader.js";
import * as app from "../support/app.ts";
import { write } from "../support/index.ts";

test("Next.js's loader names the files that a module's output depends on before it ends its run", () => {
  const root = app.makeApp({ "lib/queue.ts": app.queue, "app/page.ts": app.queueOfStrings.replace("./", "../lib/") });
  const dependencies: string[] = [];
  let atEnd;
  const context = {
    rootContext: root,
    resourcePath: join(root, "lib/queue.ts"),
    getOptions: () => ({}),
    addDependency: (file) => dependencies.push(file),
    callback: () => (atEnd = [...dependencies]),
  };
  loader.call(context, app.queue);
  expect(atEnd).toContain(join(root, "app/page.ts"));
});

test.for([
  { mode: "development", follows: true },
  { mode: "production", follows: false },
])("in $mode, Next.js's loader looks for edits to other files: $follows", ({ mode, follows }) => {
  const page = (text: string) => ({ "app/page.ts": text.replaceAll("./", "../lib/") });
  const root = app.makeApp({ "lib/queue.ts": app.queue, "lib/thing.ts": app.thing, ...page(app.queueOfStrings) });
  const load = () => {
    let output;
    const context = { mode, rootContext: root, resourcePath: join(root, "lib/queue.ts"), getOptions: () => ({}) };
    loader.call({ ...context, addDependency() {}, callback: (_, code) => (output = code) }, app.queue);
    return output;
  };
  expect(load()).toBe(app.queue);
  write(root, page(app.queueOfThings));
  expect(load() !== app.queue).toBe(follows);
});
