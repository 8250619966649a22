// Finds the values that may be a Managed or library object though their type does not show it. The collector cannot
// own one of those: freeing it needs the object itself. Constants and parameters are followed one by one, so that a
// logger is not blamed for what another function is given. All other places of one type are taken together.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import * as syntax from "../syntax.ts";
import type { SignatureInfo, TypeInfo } from "../types/table.ts";
import type { Analysis } from "./analysis.ts";
import type { Conversion } from "./conversions.ts";
import { Cell, COUNTED } from "./counted.ts";
import { isBridge } from "./escapes.ts";
import { type Flows, isOpaque } from "./flows.ts";
import { isOnlyInspected, LOOKS } from "./inspected.ts";
import { emittedCells, eventCells } from "./platform.ts";
import type { Binding } from "./scopes.ts";
import { throwsIn } from "./throws.ts";

const isMadeHere = (node: Node): boolean => syntax.isClosure(node) || syntax.isLiteralHolder(node);

/** Turns each escape that would leave such an object to the collector into an error. */
export function findHiddenHandles(analysis: Analysis, flows: Flows): void {
  const suspects = flows.sites.filter(
    ({ node, target, foreign, when }) =>
      (foreign !== undefined || isOpaque(target)) &&
      when?.bits !== 0 &&
      analysis.escapes.get(node)?.kind === "collected" &&
      !isMadeHere(node) &&
      analysis.types.typeOf(node)?.declared?.isMethod !== true,
  );
  // The suspect may be in a file that is not being analysed.
  const wanted = analysis.counted.cell("suspects");
  if (suspects.length > 0) wanted.add(COUNTED);
  if (wanted.bits === 0) return;
  const handles = new HiddenHandles(analysis, flows);
  const sources = suspects.map(({ node }) => handles.sourcesOf(node));
  handles.connect();
  suspects.forEach(({ node, target, foreign }, index) => {
    if (!sources[index].some(({ bits }) => bits !== 0)) return;
    const type = analysis.types.text(analysis.types.typeOf(syntax.unwrap(node)) ?? analysis.types.typeOf(node)!);
    const place =
      foreign === undefined ? `becomes \`${target!.shape}\`` : `goes to \`${foreign}\`, which has no API notes`;
    analysis.escapes.set(node, { kind: "hidden", type, place });
  });
}

/** Each cell has bits if a value in its place may be such an object. */
class HiddenHandles {
  readonly #analysis: Analysis;
  readonly #flows: Flows;
  readonly #handle = new Cell();
  readonly #thrown: Cell;
  readonly #types = new Map<TypeInfo, Cell[]>();
  readonly #variables = new Map<Binding, Cell | undefined>();
  /** The types that each expression is converted to. */
  readonly #targets = new Map<Node, TypeInfo[]>();
  /** What receives the exceptions of each piece of code. */
  readonly #catchers: [Node, Cell][] = [];

  constructor(analysis: Analysis, flows: Flows) {
    this.#analysis = analysis;
    this.#flows = flows;
    this.#handle.add(COUNTED);
    this.#thrown = analysis.counted.named("hides", "thrown");
  }

  connect(): void {
    const analysis = this.#analysis;
    for (const [node, conversion] of this.#flows.converted)
      if (conversion) this.#targets.set(node, [...(this.#targets.get(node) ?? []), conversion.target]);
    this.#connectTypes();
    for (const [actual, declared] of analysis.conversions.signatures) this.#connectSignatures(actual, declared);
    for (const file of analysis.files.values()) {
      analysis.current = file.source;
      for (const { typed } of file.units.values()) for (const node of typed) this.#follow(node);
      for (const call of file.calls) this.#connectIndirect(call);
    }
    for (const [code, cell] of this.#thrown.bits === 0 ? [] : this.#catchers) {
      analysis.current = code.getSourceFile();
      const operands = throwsIn(analysis, code);
      this.#feed(operands?.flatMap((each) => this.sourcesOf(each)) ?? [this.#thrown], [cell]);
    }
    analysis.current = undefined;
  }

  sourcesOf(node: Node): Cell[] {
    return syntax.leavesOf(node).flatMap((leaf) => this.#sourcesOfLeaf(leaf));
  }

  #sourcesOfLeaf(node: Node): Cell[] {
    const analysis = this.#analysis;
    const type = this.#flows.typeOf(node);
    if (type === undefined || isMadeHere(node) || !analysis.isCounted(node)) return [];
    const cells = this.#ofType(type);
    const made = ts.isAwaitExpression(node) ? syntax.unwrap(node.expression) : node;
    if (syntax.isCall(made) && isBridge(analysis, made)) return [];
    if (cells.includes(this.#handle)) return cells;
    if (syntax.isCall(made))
      return ts.isNewExpression(made) || analysis.members.callee(made).kind === "foreign" ? [] : cells;
    const binding = ts.isIdentifier(node) ? analysis.bindingOf(node) : undefined;
    const variable = binding && this.#ofVariable(binding);
    if (variable === undefined) return cells;
    // A test has shown that it is an instance of some other class, such as `Error`.
    const isOther =
      type !== analysis.types.typeOf(binding!.node) &&
      (type.declared?.origin.package === "standard" || type.declared?.nodes().some(syntax.isClass));
    return isOther ? [] : [variable];
  }

  #ofType(type: TypeInfo | undefined): Cell[] {
    if (type === undefined || type.shape === "primitive" || type.shape === "any") return [];
    let cells = this.#types.get(type);
    if (cells === undefined) this.#types.set(type, (cells = this.#findCells(type)));
    return cells;
  }

  #findCells(type: TypeInfo): Cell[] {
    const { counted, notebook } = this.#analysis;
    if (type.shape === "union" || type.isThis) return type.parts.flatMap((part) => this.#ofType(part));
    const handle = notebook.handleOf(type);
    // The header of a dependent does not reach its value.
    if (handle !== undefined) return handle.note.free === undefined ? [] : [this.#handle];
    if (counted.isManaged(type)) return [this.#handle];
    if (type.shape === "intersection") return type.parts.flatMap((part) => this.#ofType(part));
    const id = type.type.isTypeParameter() ? counted.idOf(type) : type.declared?.id;
    return [id !== undefined && /^\d/.test(id) ? counted.cell(`hides ${id}`) : counted.named("hides", type.shape)];
  }

  #ofParameter({ id }: SignatureInfo, index: number): Cell {
    return this.#analysis.counted.cell(`hides${index} ${id}`);
  }

  /** Nothing, if the variable is one of the places of its type. */
  #ofVariable(binding: Binding): Cell | undefined {
    if (this.#variables.has(binding)) return this.#variables.get(binding);
    const { types } = this.#analysis;
    const { declaration, node } = binding;
    const { parent } = declaration;
    const isFixed = !binding.reassigned && (declaration as ts.VariableDeclaration).name === node;
    let cell: Cell | undefined;
    if (!isFixed) cell = undefined;
    else if (ts.isCatchClause(parent))
      this.#catchers.push([(parent.parent as ts.TryStatement).tryBlock, (cell = new Cell())]);
    else if (ts.isVariableDeclaration(declaration)) cell = declaration.initializer && new Cell();
    else if (ts.isParameterDeclaration(declaration) && !declaration.dotDotDotToken && parent.kind !== K.SetAccessor) {
      const fn = parent as syntax.FunctionNode;
      if (syntax.receivesRejection(fn)) {
        const { expression } = syntax.rewrap(fn).parent as ts.CallExpression;
        this.#catchers.push([(expression as syntax.AccessNode).expression, (cell = new Cell())]);
      } else cell = this.#ofParameter(types.signatureOf(fn), syntax.parametersOf(fn).indexOf(declaration));
    }
    this.#variables.set(binding, cell);
    return cell;
  }

  #feed(sources: readonly Cell[], targets: readonly Cell[]): void {
    for (const source of sources)
      for (const target of targets) if (target !== source && target !== this.#handle) source.feeds(target);
  }

  /** The conversions that apply to what is inside a value: its elements, fields and results. */
  #connectTypes(): void {
    const { sites } = this.#flows;
    const inside = ({ inner, signatures }: Conversion): Conversion[] =>
      signatures === undefined ? inner : inner.filter(({ source }) => source === signatures[0].result);
    // A union is converted part by part, and each part is still the value itself.
    const deeper = (whole: Conversion): Conversion[] =>
      inside(whole).flatMap((each) => (isPartOf(each, whole) ? deeper(each) : [each]));
    const tops = new Set(sites.flatMap(({ target, conversion }) => (target && conversion) ?? []));
    const all = new Set([
      ...[...tops].flatMap(deeper),
      ...sites.flatMap(({ target, conversion }) => (target === undefined ? (conversion ?? []) : [])),
    ]);
    for (const conversion of all) {
      this.#feed(this.#ofType(conversion.source), this.#ofType(conversion.target));
      for (const each of inside(conversion)) all.add(each);
    }
    for (const [parameter, argument] of this.#analysis.counted.instantiations)
      this.#feed(this.#ofType(argument), this.#ofType(parameter));
  }

  /** A function is given what the type that it is called through is. Other code gives it values from anywhere. */
  #connectSignatures(actual: SignatureInfo, declared: SignatureInfo): void {
    if (actual.origin.kind !== "compiled") return;
    for (let index = 0; index < actual.arity && (index < declared.arity || declared.hasRest); index++) {
      const wanted = actual.parameter(index);
      if (wanted.shape === "primitive") continue;
      const isCalledHere = declared.origin.kind === "compiled" && !declared.hasRest;
      const sources = isCalledHere ? [this.#ofParameter(declared, index)] : this.#ofType(declared.parameter(index));
      this.#feed(sources, actual.hasRest ? this.#ofType(wanted) : [this.#ofParameter(actual, index)]);
    }
  }

  /** The platform calls a listener with what is emitted, and a function with what `call`, `apply` or `bind` is given. */
  #connectIndirect(call: syntax.CallNode): void {
    const analysis = this.#analysis;
    const via = analysis.notedAt(call)?.note.via;
    if (typeof via !== "string" || !/^(addListener|function\w+)$/.test(via)) return;
    const [event, listener] = syntax.argumentsOf(call);
    const fn =
      via === "addListener" ? listener : (syntax.unwrap(syntax.calleeOf(call)) as syntax.AccessNode).expression;
    const type = this.#flows.typeOf(fn);
    for (const signature of type === undefined ? [] : analysis.types.signatures(type)) {
      for (let index = 0; signature.origin.kind === "compiled" && index < signature.arity; index++) {
        const sources =
          fn === listener ? eventCells(analysis, event, "hides-event") : this.#ofType(signature.parameter(index));
        this.#feed(sources, [this.#ofParameter(signature, index)]);
      }
    }
  }

  #follow(node: Node): void {
    if (syntax.isAccess(node.parent)) return;
    const analysis = this.#analysis;
    const type = this.#flows.typeOf(node);
    if (type === undefined || analysis.counted.bits(type) === 0 || syntax.branchesOf(node) !== undefined) return;
    const binding = ts.isIdentifier(node) ? analysis.bindingOf(node) : undefined;
    if (binding?.node === node) {
      // It is read from elsewhere too, as a property or an import.
      const { declaration, scope } = binding;
      const isShared = ts.isParameterDeclaration(declaration)
        ? syntax.isParameterProperty(declaration)
        : scope.isModule;
      if (isShared) this.#feed([this.#ofVariable(binding) ?? []].flat(), this.#ofType(type));
      return;
    }
    const path = [node];
    for (let { parent } = node; !syntax.isAssignment(parent); parent = parent.parent) {
      if (!syntax.branchesOf(parent)?.includes(path.at(-1)!)) break;
      path.push(parent);
    }
    // One that shows what it is goes on doing so, unless it is converted, thrown or given to a generic.
    const { parent } = path.at(-1)!;
    const shows = this.#ofType(type).every((cell) => cell === this.#handle);
    if (
      shows &&
      !syntax.isCall(parent) &&
      !ts.isThrowStatement(parent) &&
      !path.some((each) => this.#targets.has(each))
    )
      return;
    const targets = this.#placesOf(path);
    if (targets.length > 0) this.#feed(this.#sourcesOfLeaf(node), targets);
  }

  /** Where a value goes. `path` leads from it to the outermost expression that has its value. */
  #placesOf(path: Node[]): Cell[] {
    const analysis = this.#analysis;
    const outer = path.at(-1)!;
    const { parent } = outer;
    if (syntax.isAccess(parent) || syntax.isCallee(outer) || syntax.isTarget(outer)) return [];
    if (LOOKS.has(parent.kind) && !syntax.isAssignment(parent)) return [];
    if (ts.isThrowStatement(parent)) return [this.#thrown];
    if (ts.isTemplateSpan(parent)) return [];
    if (ts.isVariableDeclaration(parent) || ts.isParameterDeclaration(parent)) {
      const binding = analysis.bindingOf(parent.name);
      const variable = binding && this.#ofVariable(binding);
      if (variable !== undefined) return [variable];
    }
    const types = path.flatMap((each) => [analysis.types.typeOf(each), ...(this.#targets.get(each) ?? [])]);
    const stored = [...new Set(types.flatMap((type) => this.#ofType(type)))].filter((cell) => cell !== this.#handle);
    return syntax.isCall(parent) ? this.#placesOfArgument(parent, outer, stored) : stored;
  }

  #placesOfArgument(call: syntax.CallNode, argument: Node, stored: Cell[]): Cell[] {
    const analysis = this.#analysis;
    const callee = analysis.members.callee(call);
    if (callee.kind === "foreign") return [];
    if (callee.kind === "noted") {
      const { via, result } = callee.note;
      if (callee.notes.name !== "standard" || (via === undefined && result === undefined)) return [];
      if (callee.name.endsWith(".emit")) return emittedCells(analysis, syntax.argumentsOf(call)[0], "hides-event");
      return /\.(reject|throw)$/.test(callee.name) ? [this.#thrown] : stored;
    }
    const signature = analysis.types.signatureOf(call);
    const index = syntax.argumentsOf(call).indexOf(argument);
    if (index < 0 || (index >= signature.arity && !signature.hasRest)) return [];
    const wanted = signature.parameter(index);
    if (signature.origin.kind !== "compiled") return wanted.shape === "any" ? [this.#thrown] : stored;
    if (signature.hasRest) return isOpaque(wanted) && isOnlyInspected(analysis, argument) ? [] : stored;
    const cells = this.#ofType(wanted);
    const isGeneric = signature.signature.target !== undefined;
    if (cells.length === 1 && cells[0] === this.#handle && !isGeneric) return [];
    // A generic may give it back under the type that it was given as.
    return [this.#ofParameter(signature, index), ...(isGeneric ? cells : [])];
  }
}

function isPartOf(inner: Conversion, outer: Conversion): boolean {
  if (outer.source.shape !== "object" && inner.target === outer.target) return true;
  return outer.target.shape !== "object" && inner.source === outer.source;
}
