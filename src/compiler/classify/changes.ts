// Compares the analyses from before and after an edit, to find the files that the later passes would treat the same.
// It must cover all that those passes read. The update tests compare the outcome with that of a cold build.
import { isPropertyAccessExpression, type Node, type SourceFile } from "typescript/ast";
import { isAccess, isCall, isClass, isFunction, isManualFile } from "../syntax.ts";
import { withImporters } from "../types/importers.ts";
import { counterpartOf, haveSameOutline } from "../types/outline.ts";
import type { Edits, OpenProgram } from "../types/program.ts";
import type { Analysis } from "./analysis.ts";
import { returnsRetained, taggedConsumes } from "./annotations.ts";
import { callsMethod, expectedMarkOf } from "./callees.ts";
import { mayBeDecorated, mayKeepInstances } from "./decorated.ts";
import { accessKey } from "./flow/calls.ts";
import type { Place } from "./flow/place.ts";
import type { Shape } from "./flow/shape.ts";
import type { FileScopes } from "./scopes.ts";

/** `after` must have the typing of `before`, with `edits` taken in. */
export function unchangedFiles(program: OpenProgram, before: Analysis, after: Analysis, edits: Edits): Set<SourceFile> {
  if (!before.agreesOnProject(after)) return new Set();
  const comparison = new Comparison(before, after);
  const unchanged: SourceFile[] = [];
  const lookDifferent: SourceFile[] = [];
  for (const [source, file] of after.scopes) {
    const old = edits.get(source) ?? source;
    if (!comparison.looksTheSame(old, source)) lookDifferent.push(source);
    // A file that was typed again has new scopes.
    if (before.scopes.get(source) === file && comparison.isTheSame(file)) unchanged.push(source);
    // A caller reads the body of a manual function, which it need not import.
    else if (isManualFile(source) || isManualFile(old)) return new Set();
  }
  const affected = withImporters(program, lookDifferent);
  return new Set(unchanged.filter((source) => !affected.has(source)));
}

const isDefinition = (node: Node): boolean => isFunction(node) || isClass(node);

/** In each pair of parameters, the first is from the earlier graph. */
class Comparison {
  readonly #before: Analysis;
  readonly #after: Analysis;
  readonly #conventions = new Map<Shape, string>();
  /** Pairs of shapes that were found to have the same fields. A merged shape has many, and is met often. */
  readonly #sameFields = new Map<Shape, Shape>();

  constructor(before: Analysis, after: Analysis) {
    this.#before = before;
    this.#after = after;
  }

  /** Whether a file that imports this one learns the same of its functions and classes. */
  looksTheSame(old: SourceFile, source: SourceFile): boolean {
    if (old !== source && !haveSameOutline(old, source)) return false;
    const [was, is] = [this.#before.places, this.#after.places];
    for (const node of this.#before.scopes.get(old)!.nodes.keys()) {
      const now = !isDefinition(node) ? undefined : old === source ? node : counterpartOf(node, source);
      if (now === undefined) continue;
      const isSame =
        this.#shapes(was.shapes.get(node), is.shapes.get(now)) &&
        was.results.get(node)?.bits === is.results.get(now)?.bits &&
        conventionOf(this.#before, node) === conventionOf(this.#after, now);
      if (!isSame) return false;
    }
    return true;
  }

  /** Whether all of a file's own places have the same facts. */
  isTheSame({ source, declared, nodes, bindings }: FileScopes): boolean {
    if (!this.#after.near.has(source)) return true;
    if (this.#before.isPublic(source) !== this.#after.isPublic(source)) return false;
    const [was, is] = [this.#before.places, this.#after.places];
    if (!declared.every((binding) => this.#places(was.ofBinding(binding), is.ofBinding(binding)))) return false;
    return nodes.keys().every((node) => {
      // A variable's uses share its place, but each use of an import has its own.
      const binding = bindings.get(node);
      if ((binding?.kind ?? "import") === "import" && !this.#places(was.of(node), is.of(node))) return false;
      if (!isDefinition(node)) return this.#agreeOnOthers(node);
      const [old, now] = [was.instances.get(node), is.instances.get(node)];
      return (
        this.#before.mayRunPlain(node) === this.#after.mayRunPlain(node) &&
        this.#places(old, now) &&
        (!isClass(node) || mayKeepInstances(this.#before, node) === mayKeepInstances(this.#after, node)) &&
        this.#fields(old?.shapes?.[0].root, now?.shapes?.[0].root) &&
        this.#fields(was.shapes.get(node)?.root, is.shapes.get(node)?.root)
      );
    });
  }

  /** Whether the facts that other files' code decides are the same for the node. */
  #agreeOnOthers(node: Node): boolean {
    const [before, after] = [this.#before, this.#after];
    if (isCall(node) && [expectedMarkOf, callsMethod].some((fact) => fact(before, node) !== fact(after, node)))
      return false;
    if (before.countingCalls.has(node) !== after.countingCalls.has(node)) return false;
    if (before.numbers.has(node) !== after.numbers.has(node)) return false;
    if (!after.isCounted(node)) return true;
    if (isPropertyAccessExpression(node) && mayBeDecorated(before, node.name) !== mayBeDecorated(after, node.name))
      return false;
    const agree = (holder: Node, key?: string): boolean => before.isSteady(holder, key) === after.isSteady(holder, key);
    return agree(node) && (!isAccess(node) || agree(node.expression, accessKey(node)));
  }

  #places(old: Place | undefined, now: Place | undefined): boolean {
    if (old === undefined || now === undefined) return old === now;
    if (old.flags !== now.flags || old.held !== now.held) return false;
    const [was, is] = [old.shapes, now.shapes];
    if (was === undefined || is === undefined) return was === is;
    if (countDefinitions(was) !== countDefinitions(is)) return false;
    if (was.length === is.length && was.every((shape, index) => this.#shapes(shape, is[index]))) return true;
    // One more array or record changes nothing, if it is like one that was here.
    return (
      was.every((shape) => is.some((other) => this.#shapes(shape, other))) &&
      is.every((other) => was.some((shape) => this.#shapes(shape, other)))
    );
  }

  #shapes(old: Shape | undefined, now: Shape | undefined): boolean {
    if (old === undefined || now === undefined) return old === now;
    return (
      old.isLike(now) && this.#conventionsOf(this.#before, old.root) === this.#conventionsOf(this.#after, now.root)
    );
  }

  #conventionsOf(analysis: Analysis, shape: Shape): string {
    if (shape.definitions.length === 0 || !(analysis.hasConventions || analysis.consumes.size > 0)) return "";
    if (!this.#conventions.has(shape)) {
      const all = new Set(shape.definitions.map((node) => conventionOf(analysis, node)));
      this.#conventions.set(shape, [...all].sort().join());
    }
    return this.#conventions.get(shape)!;
  }

  #fields(old: Shape | undefined, now: Shape | undefined): boolean {
    if (old === undefined || now === undefined) return old === now;
    if (this.#sameFields.get(old) === now) return true;
    const isSame = (name: string): boolean => old.bitsOfField(name) === now.bitsOfField(name);
    if (!old.fieldNames.every(isSame) || !now.fieldNames.every(isSame)) return false;
    this.#sameFields.set(old, now);
    return true;
  }
}

/** The passes ask only whether a callee may be none of the project's functions, one, or several. */
function countDefinitions(shapes: readonly Shape[]): number {
  let first: Node | undefined;
  for (const { root } of shapes) {
    for (const definition of root.definitions) if ((first ??= definition) !== definition) return 2;
  }
  return first === undefined ? 0 : 1;
}

/** How a function or a class is called, as a text to compare. */
function conventionOf({ consumes, hasConventions }: Analysis, node: Node): string {
  const inferred = consumes.has(node) ? [...consumes.get(node)!].join(" ") : "";
  if (!hasConventions) return inferred;
  const source = node.getSourceFile();
  const tagged = isClass(node) ? node.members.flatMap(taggedConsumes) : taggedConsumes(node);
  const body = isManualFile(source) ? `${source.fileName} ${node.pos}` : "";
  return JSON.stringify([inferred, tagged, returnsRetained(node), isClass(node), body]);
}
