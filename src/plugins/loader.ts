// A loader for Next.js, whose Turbopack takes no plugins. It runs in several processes, each with a project of its own.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { Modules } from "../host/modules.ts";
import { toJavaScript } from "../host/strip.ts";
import type { SourceMapJson } from "../host/maps.ts";
import { filesIn } from "../host/listed.ts";
import type { PlainOptions } from "./options.ts";
import { plainError, throwErrors, warningTexts, withPlainErrors } from "./report.ts";

interface LoaderContext {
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
  const modules = modulesFor(this.rootContext, this.getOptions());
  try {
    modules.refresh();
    const module = withPlainErrors(() => modules.compile(this.resourcePath, text));
    if (!module) return this.callback(null, text);
    for (const warning of warningTexts(modules)) this.emitWarning(plainError(warning));
    throwErrors(module.compiled, modules.cwd);
    const output = module.compiled.changed ? toJavaScript(module, { syntax: "keep" }) : undefined;
    this.callback(null, output?.code ?? text, output?.map);
  } finally {
    // An edit to any file can change this one, and only the bundler can tell the other processes.
    for (const file of modules.watchFiles) this.addDependency(file);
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
