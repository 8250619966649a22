// A transform for Jest. It strips types too, so it takes the place of `ts-jest` or `babel-jest`.
import { hash } from "node:crypto";
import { toCommonJs } from "../host/common-js.ts";
import { chainMaps, type SourceMapJson } from "../host/maps.ts";
import { Modules } from "../host/modules.ts";
import { toJavaScript, withTypes } from "../host/strip.ts";
import { isOwnFile } from "../project-files.ts";
import { MockHoister } from "./jest-mocks.ts";
import type { PlainOptions } from "./options.ts";
import { throwErrors, warningTexts, withPlainErrors } from "./report.ts";

export type { PlainOptions as Options };

/** What Jest says about the module that it wants. */
interface Request {
  config: { rootDir: string };
  instrument: boolean;
  supportsStaticESM?: boolean;
  supportsDynamicImport?: boolean;
}

interface Transformed {
  code: string;
  map?: SourceMapJson;
}

interface Transformer {
  getCacheKey(text: string, file: string, request: Request): string;
  process(text: string, file: string, request: Request): Transformed;
}

interface Served {
  modules: Modules;
  mocks: MockHoister;
}

/** Jest makes a transformer for each test file. They share a project, which takes seconds to analyse. */
const projects = new Map<string, Served>();

function projectFor(root: string, options: PlainOptions): Served {
  const key = JSON.stringify([root, options]);
  if (!projects.has(key)) {
    const modules = new Modules(options);
    modules.cwd = root;
    projects.set(key, { modules, mocks: new MockHoister(modules) });
  }
  projects.get(key)!.modules.startOver();
  return projects.get(key)!;
}

function createTransformer(options: PlainOptions = {}): Transformer {
  let project: Served | undefined;
  const run = (text: string, file: string, request: Request): Transformed =>
    withPlainErrors(() => transform((project ??= projectFor(request.config.rootDir, options)), text, file, request));
  /** Jest asks for a module's key, and then at once for the module if it has none with that key. */
  let last: { file: string; result: Transformed } | undefined;
  return {
    // The output depends on other files, so nothing less than the output itself identifies it.
    getCacheKey(text, file, request) {
      last = { file, result: run(text, file, request) };
      return hash("sha1", JSON.stringify([last, request.instrument]));
    },
    process: (text, file, request) => (last?.file === file ? last.result : run(text, file, request)),
  };
}

function transform({ modules, mocks }: Served, text: string, file: string, request: Request): Transformed {
  const { supportsStaticESM, supportsDynamicImport } = request;
  if (isOwnFile(file)) return { code: supportsStaticESM ? text : toCommonJs(text, file) };
  const { module, moves } = supportsStaticESM ? { module: modules.compile(file, text) } : mocks.compile(file, text);
  if (!module) return { code: text };
  for (const warning of warningTexts(modules)) console.warn(`tsarc: ${warning}`);
  throwErrors(module.compiled, modules.cwd);

  const commonJs = supportsStaticESM ? undefined : supportsDynamicImport ? "static" : "all";
  const { code, map } = toJavaScript(module, { syntax: "node", commonJs }) ?? withTypes(module);
  if (!moves) return { code, map };
  return { code, map: chainMaps({ ...map, sourcesContent: [text] }, [map, moves.generateMap({ hires: "boundary" })]) };
}

const factory: { createTransformer(options?: PlainOptions): Transformer } = { createTransformer };
export default factory;
