// A loader for Next.js, whose Turbopack takes no plugins. It runs in several processes, each with a project of its own.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { Modules } from "../host/modules.ts";
import { type Output, toJavaScript } from "../host/strip.ts";
import type { SourceMapJson } from "../host/maps.ts";
import { filesIn } from "../host/listed.ts";
import type { PlainOptions } from "./options.ts";
import { plainError, throwErrors, warningTexts, withPlainErrors } from "./report.ts";

interface LoaderContext {
  mode?: string;
  rootContext: string;
  resourcePath: string;
  getOptions(): PlainOptions;
  addDependency(file: string): void;
  emitWarning(warning: Error): void;
  callback(error: null, code: string, map?: SourceMapJson): void;
}

/** Where Next.js looks for pages. Every process must compile the same files, whichever it is asked for first. */
const routeFolders = ["app", "pages", "src"];

const projects = new Map<string, Modules>();

export default function loader(this: LoaderContext, text: string): void {
  // The callback ends the loader's run, so every dependency is added before it.
  const output = transform(this, text);
  this.callback(null, output?.code ?? text, output?.map);
}

function transform(context: LoaderContext, text: string): Output | undefined {
  const modules = modulesFor(context.rootContext, context.getOptions());
  try {
    // This looks at every file, so a production build, which follows no edits, does not repeat it for each module.
    if (context.mode !== "production") modules.refresh();
    const module = withPlainErrors(() => modules.compile(context.resourcePath, text));
    if (!module) return undefined;
    for (const warning of warningTexts(modules)) context.emitWarning(plainError(warning));
    throwErrors(module.compiled, modules.cwd);
    return module.compiled.changed ? toJavaScript(module, { syntax: "keep" }) : undefined;
  } finally {
    // An edit to any file can change this one, and only the bundler can tell the other processes.
    for (const file of modules.watchFiles) context.addDependency(file);
  }
}

function modulesFor(root: string, options: PlainOptions): Modules {
  const key = JSON.stringify([root, options]);
  let modules = projects.get(key);
  if (modules === undefined) {
    projects.set(key, (modules = new Modules(options)));
    modules.cwd = root;
    const folders = routeFolders.map((name) => join(root, name));
    modules.expect(folders.flatMap((folder) => (existsSync(folder) ? filesIn(folder, true) : [])));
  }
  return modules;
}
