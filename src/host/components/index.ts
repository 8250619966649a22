// The Vue and Svelte files of a project. Each of their scripts is given to the compiler as a module that is not on
// disk.
import { existsSync, readFileSync } from "node:fs";
import { relative } from "node:path";
import MagicString from "magic-string";
import type { CompiledFile, Diagnostic } from "../../compiler/api.ts";
import { TypeScript } from "../../compiler/types/process.ts";
import type { LiveProject } from "../live.ts";
import { type Block, findBlocks } from "./blocks.ts";
import { declaredNames } from "./parts.ts";
import { type Parse, Script } from "./script.ts";

interface Component {
  /** What was on disk when `text` was taken. The two differ if another plugin has changed the file. */
  saved: string | undefined;
  text: string;
  /** By the names of their modules. */
  scripts: Map<string, Script>;
  /** Why the component's scripts could not be found. */
  failure?: string;
}

/** `text` with the name of each script's module turned into that of its component. */
export function withComponentNames(text: string): string {
  return text.replace(/(?<=\.(vue|svelte|svelte\.[jt]s))\.script\d\.tsx?/g, "");
}

export class Components {
  readonly #live: LiveProject;
  readonly #byFile = new Map<string, Component>();
  #parser: TypeScript | undefined;

  constructor(live: LiveProject) {
    this.#live = live;
  }

  get files(): string[] {
    return [...this.#byFile.keys()];
  }

  /** The modules of one component, or of all. */
  modules(file?: string): string[] {
    return (file === undefined ? this.files : [file]).flatMap((name) => [
      ...(this.#byFile.get(name)?.scripts.keys() ?? []),
    ]);
  }

  /** One line for each component whose scripts could not be found. */
  failures(cwd: string): string[] {
    return [...this.#byFile].flatMap(([file, { failure }]) =>
      failure === undefined ? [] : `${relative(cwd, file)} is not compiled, so nothing frees its objects: ${failure}`,
    );
  }

  /** Takes `given`, or else what is on disk, as the component's text. The project sees it at its next refresh. */
  read(file: string, given?: string): void {
    const saved = existsSync(file) ? readFileSync(file, "utf8").replace(/^\uFEFF/, "") : undefined;
    const [old, text] = [this.#byFile.get(file), given ?? saved];
    if (old && (given === undefined ? old.saved === saved : old.text === given)) return void (old.saved = saved);
    for (const name of this.modules(file)) this.#live.edit(name, undefined);
    if (text === undefined) return void this.#byFile.delete(file);
    const component: Component = { saved, text, scripts: new Map() };
    this.#byFile.set(file, component);
    let blocks: Block[];
    try {
      blocks = findBlocks(file, text);
    } catch (error) {
      component.failure = (error as Error).message.split("\n")[0];
      return;
    }
    const namesIn = ({ start, end, hasJsx }: Block): string[] =>
      this.#parse(text.slice(start, end), hasJsx, ({ statements }) => statements.flatMap(declaredNames));
    blocks.forEach((block, i) => {
      const script = new Script(text, block, blocks.filter((other) => other !== block).flatMap(namesIn), this.#parse);
      const name = `${file}.script${i}.${block.hasJsx ? "tsx" : "ts"}`;
      component.scripts.set(name, script);
      this.#live.edit(name, script.moduleText);
    });
  }

  /** The component with its scripts compiled. `outputs` are by the names of their modules. */
  assemble(file: string, outputs: ReadonlyMap<string, CompiledFile>): CompiledFile {
    const { text, scripts } = this.#byFile.get(file)!;
    const edits = new MagicString(text);
    for (const [name, { changed, code }] of outputs) if (changed) scripts.get(name)!.apply(code, edits);
    return {
      code: edits.toString(),
      changed: edits.hasChanged(),
      map: () => edits.generateMap({ hires: "boundary" }),
      remarks: [],
      diagnostics: [...outputs.values()].flatMap(({ diagnostics }) => diagnostics.map((found) => this.place(found))),
    };
  }

  /** Moves a diagnostic from a script's module to its component. Any other stays as it is. */
  place(diagnostic: Diagnostic): Diagnostic {
    const file = withComponentNames(diagnostic.file);
    const component = this.#byFile.get(file);
    const script = component?.scripts.get(diagnostic.file);
    if (!component || !script) return diagnostic;
    const [start, end] = [script.offsetOf(diagnostic.start), script.offsetOf(diagnostic.end)];
    const lines = component.text.slice(0, start).split("\n");
    return { ...diagnostic, file, start, end, line: lines.length, column: lines.at(-1)!.length + 1 };
  }

  close(): void {
    this.#parser?.close();
    this.#parser = undefined;
  }

  readonly #parse: Parse = (text, hasJsx, use) => {
    this.#parser ??= new TypeScript({ cwd: process.cwd() });
    return this.#parser.withTree(hasJsx ? "script.tsx" : "script.ts", text, use);
  };
}
