// Finds the scripts of a Vue or Svelte file, with the parser of the framework that the project has installed.
import { createRequire } from "node:module";
import type { Framework } from "./frameworks.ts";
import { svelte, vue } from "./frameworks.ts";

export interface Block {
  framework: Framework;
  /** Offsets of the script's text in the file. */
  start: number;
  end: number;
  hasJsx: boolean;
  /** Whether the script runs once for each instance of the component, and not once for the module. */
  isInstance: boolean;
}

interface VueBlock {
  lang?: string;
  loc: { start: { offset: number }; end: { offset: number } };
}

interface VueCompiler {
  parse(text: string): { descriptor: Record<"script" | "scriptSetup", VueBlock | null> };
}

interface SvelteCompiler {
  parse(text: string): Partial<Record<"module" | "instance", { content: { start: number; end: number } } | null>>;
}

/** Throws if the framework is not installed, or cannot parse the file. */
export function findBlocks(file: string, text: string): Block[] {
  const require = createRequire(file);
  if (file.endsWith(".vue")) {
    const { script, scriptSetup } = (require("vue/compiler-sfc") as VueCompiler).parse(text).descriptor;
    return [script, scriptSetup].flatMap((block) => {
      if (!block || !/^[jt]sx?$/.test(block.lang ?? "js")) return [];
      const [start, end] = [block.loc.start.offset, block.loc.end.offset];
      return {
        framework: vue,
        start,
        end,
        hasJsx: block.lang?.endsWith("x") ?? false,
        isInstance: block === scriptSetup,
      };
    });
  }
  if (!file.endsWith(".svelte"))
    return [{ framework: svelte, start: 0, end: text.length, hasJsx: false, isInstance: false }];
  // Styles may be in a language that only a preprocessor reads.
  const unstyled = text.replace(/(?<=^<style\b[^>]*>)[^]*?(?=<\/style>)/gm, (styles) => " ".repeat(styles.length));
  const { module, instance } = (require("svelte/compiler") as SvelteCompiler).parse(unstyled);
  return [module, instance].flatMap((block) => {
    if (!block) return [];
    const { start, end } = block.content;
    return { framework: svelte, start, end, hasJsx: false, isInstance: block === instance };
  });
}
