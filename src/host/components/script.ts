// One script of a component, as a module that the compiler can take, and the way back from that module's output.
import type MagicString from "magic-string";
import * as ts from "typescript/ast";
import type { Block } from "./blocks.ts";
import { declaredNames, divide, isFunction, type Part } from "./parts.ts";
import { renameGenerated } from "../rename.ts";

/** Reads `text` as TypeScript. The tree lasts only for the call of `use`. */
export type Parse = <Result>(text: string, hasJsx: boolean, use: (tree: ts.SourceFile) => Result) => Result;

/** Where a part is, in the component and in the module. */
interface Location extends Omit<Part, "node"> {
  start: number;
  end: number;
  moduleStart: number;
}

/** The compiler only inserts text, so these comments still divide its output. */
const divider = "/*tsarc:part*/";

export class Script {
  /** The parts on their own lines, with the rest of the script reduced to declarations of its names. */
  readonly moduleText: string;
  readonly #block: Block;
  readonly #parse: Parse;
  readonly #places: Location[] = [];
  /** The suffix for names that are added to the script. The framework may put them beside those of the other script. */
  readonly #suffix: string;
  /** A function that stands for the template. */
  readonly #foreign: string;
  readonly #ambient: string;
  /** Where the script's first statement starts, and where its last one ends. */
  readonly #span: [number, number];

  /** `otherNames` are those that the component's other script declares. */
  constructor(text: string, block: Block, otherNames: readonly string[], parse: Parse) {
    this.#block = block;
    this.#parse = parse;
    this.#suffix = block.isInstance ? "$instance" : "$module";
    this.#foreign = `template${this.#suffix}`;
    const { names, own, shown, span } = parse(text.slice(block.start, block.end), block.hasJsx, (tree) => {
      const { parts, foreignNames } = divide(tree, block.framework);
      for (const { node, ...part } of parts) {
        this.#places.push({
          ...part,
          start: block.start + node.getStart(),
          end: block.start + node.end,
          moduleStart: 0,
        });
      }
      const declarations = parts.flatMap(({ node, kind }) => (kind === "declaration" ? [node] : []));
      const own = new Set(declarations.flatMap(declaredNames));
      const { statements } = tree;
      return {
        names: new Set([...foreignNames, ...otherNames.filter((name) => !own.has(name))]),
        own,
        shown: new Set(declarations.flatMap((node) => shownNames(node, text, block))),
        span: [statements.at(0)?.getStart() ?? 0, statements.at(-1)?.end ?? 0],
      };
    });
    this.#span = [block.start + span[0], block.start + span[1]];
    this.#ambient = `declare let ${[this.#foreign, ...names].map((name) => `${name}: any`).join(", ")}; export {};`;

    let [module, position] = [this.#ambient, 0];
    for (const place of this.#places) {
      const [open, close] = this.#wrapper(place);
      module += divider + text.slice(position, place.start).replace(/[^\r\n]/g, "") + open;
      place.moduleStart = module.length;
      module += text.slice(place.start, place.end) + close;
      position = place.end;
    }
    // The compiler must know all that the rest can name. Only `shown` is certain to exist when the script runs.
    module += `${divider};${this.#foreign}(${[...own].join(", ")});`;
    this.moduleText = `${module}${divider};${this.#foreign}(${[...shown].join(", ")});`;
  }

  /** The offset in the component of an offset in the module. */
  offsetOf(moduleOffset: number): number {
    const place = this.#places.findLast(({ moduleStart }) => moduleStart <= moduleOffset);
    return place ? Math.min(place.start + moduleOffset - place.moduleStart, place.end) : this.#span[0];
  }

  /** Writes `compiled`, the compiler's output for the module, into the component. */
  apply(compiled: string, component: MagicString): void {
    const { hasJsx } = this.#block;
    const renamed = this.#parse(compiled, hasJsx, (tree) =>
      renameGenerated(tree, this.moduleText, this.#suffix).toString(),
    );
    const [head, ...segments] = renamed.split(divider);
    const preamble = head.replace(this.#ambient, "");
    component.prependLeft(this.#span[0], `${preamble};function ${this.#foreign}(value) { return value; }`);
    this.#places.forEach((place, i) => {
      const segment = segments[i].replace(/^[\r\n]+/, "");
      const code = place.kind === "declaration" ? segment : this.#expression(place, segment, component.original);
      replaceByLines(component, place, code);
    });
    component.appendRight(this.#span[1], segments.at(-1)!.replace(/[\r\n]+$/, ""));
  }

  #wrapper({ kind, usesThis }: Location): [string, string] {
    if (kind === "declaration") return ["", ";"];
    if (kind === "function") return [`${this.#foreign}(`, ");"];
    return [`${this.#foreign}(function (${usesThis ? thisParameter : ""}) { return (`, "); });"];
  }

  /** Only the function is taken from its statement. It captures nothing, and foreign code calls it. */
  #expression(place: Location, segment: string, text: string): string {
    const source = text.slice(place.start, place.end);
    const firstFunction = (node: ts.Node): ts.Node | undefined =>
      isFunction(node) ? node : node.forEachChild(firstFunction);
    const code = this.#parse(segment, this.#block.hasJsx, (tree) => firstFunction(tree)!.getText());
    if (place.kind === "function") return code;
    const [open, close] = this.#wrapper(place);
    if (`${this.#foreign}(${code});` === open + source + close) return source;
    const call = place.usesThis ? `${code.replace(thisParameter, "")}.call(this)` : `${code}()`;
    // Parentheses would join the call to a statement with no semicolon, and Vue loses them after `export default`.
    return `${this.#foreign}(${call})`;
  }
}

const thisParameter = "this: any";

/** What foreign code can name: the script's functions and classes, and the imports that its markup mentions. */
function shownNames(declaration: ts.Node, text: string, block: Block): string[] {
  if (ts.isFunctionDeclaration(declaration) && !declaration.body) return [];
  if (!ts.isImportDeclaration(declaration))
    return /^declare\b/.test(declaration.getText()) ? [] : declaredNames(declaration);
  const words = new Set(
    block.isInstance ? (text.slice(0, block.start) + text.slice(block.end)).match(/[\p{ID_Continue}]+/gu) : [],
  );
  // A name like `Frame` may be only a type, which does not exist at run time.
  return declaredNames(declaration).filter((name) => words.has(name) && !/^\p{Lu}.*\p{Ll}/u.test(name));
}

/** Changes only what differs in each line, so that the source map stays close. */
function replaceByLines(component: MagicString, { start, end }: Location, code: string): void {
  const [before, after] = [component.original.slice(start, end).split("\n"), code.split("\n")];
  if (before.length !== after.length) return void component.update(start, end, code);
  before.forEach((line, i) => {
    const shortest = Math.min(line.length, after[i].length);
    let [head, tail] = [0, 0];
    while (head < shortest && line[head] === after[i][head]) head++;
    while (head + tail < shortest && line.at(-1 - tail) === after[i].at(-1 - tail)) tail++;
    const inserted = after[i].slice(head, after[i].length - tail);
    if (head + tail < line.length) component.update(start + head, start + line.length - tail, inserted);
    else component.appendLeft(start + head, inserted);
    start += line.length + 1;
  });
}
