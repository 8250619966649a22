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

function createTransformer(options: PlainOptions = {}): Transformer {
  const modules = new Modules(options);
  const mocks = new MockHoister(modules);
  /** Jest asks for a module's key, and then at once for the module if it has none with that key. */
  let last: { file: string; result: Transformed } | undefined;
  return {
    // The output depends on other files, so nothing less than the output itself identifies it.
    getCacheKey(text, file, request) {
      last = { file, result: withPlainErrors(() => transform(modules, mocks, text, file, request)) };
      return hash("sha1", JSON.stringify([last, request.instrument]));
    },
    process: (text, file, request) =>
      last?.file === file ? last.result : withPlainErrors(() => transform(modules, mocks, text, file, request)),
  };
}

function transform(modules: Modules, mocks: MockHoister, text: string, file: string, request: Request): Transformed {
  const { config, supportsStaticESM, supportsDynamicImport } = request;
  if (isOwnFile(file)) return { code: supportsStaticESM ? text : toCommonJs(text, file) };
  modules.cwd = config.rootDir;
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
