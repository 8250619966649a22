// A library object that must last to the end of its scope still must under a base type that is plain memory.
import type { Node } from "typescript/ast";
import { leavesOf } from "../syntax.ts";
import type { TypeInfo } from "../types/table.ts";
import type { Analysis } from "./analysis.ts";
import { PRECISE } from "./counted.ts";
import type { Binding } from "./scopes.ts";

const partsOf = (type: TypeInfo | undefined): TypeInfo[] => (type?.shape === "union" ? type.parts : type ? [type] : []);

export class Precision {
  readonly #analysis: Analysis;
  /** The variables that have been given such an object. */
  readonly #variables = new Set<Binding>();

  constructor(analysis: Analysis) {
    this.#analysis = analysis;
  }

  /** `value` is stored in a place of type `target`. Unless that is a `variable`, every such place is affected. */
  store(value: Node | undefined, target: TypeInfo | undefined, variable?: Binding): void {
    const analysis = this.#analysis;
    const plain = partsOf(target).filter((part) => analysis.notebook.handleOf(part)?.note.plain);
    if (value === undefined || plain.length === 0 || !leavesOf(value).some((leaf) => this.#isPrecise(leaf))) return;
    if (variable === undefined) return plain.forEach((part) => analysis.counted.input(part).add(PRECISE));
    this.#variables.add(variable);
    analysis.cellOf(variable).add(PRECISE);
  }

  #isPrecise(leaf: Node): boolean {
    const analysis = this.#analysis;
    const binding = analysis.bindingOf(leaf);
    if (binding !== undefined && this.#variables.has(binding)) return true;
    return partsOf(analysis.types.typeOf(leaf)).some((part) => {
      const handle = analysis.notebook.handleOf(part);
      return handle !== undefined && handle.note.plain !== true;
    });
  }
}
