import { join } from "node:path";
import { expect, test } from "vitest";
import loader from "../../dist/plugins/loader.js";
import * as app from "../support/app.ts";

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
