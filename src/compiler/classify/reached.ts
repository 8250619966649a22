// Which imports of foreign code a counted value reaches.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import * as syntax from "../syntax.ts";
import type { Analysis } from "./analysis.ts";
import { COUNTED, FOREIGN, LIBRARY, UNKNOWN, UNSURE } from "./flow/flags.ts";
import type { Place } from "./flow/place.ts";

export interface ForeignImport {
  importer: string;
  specifier: string;
  isRequired: boolean;
  /** The exports that the import takes. Without a list, it may use any. */
  names?: string[];
  isReached: boolean;
}

/** The project's imports of foreign code, by their specifiers. */
export function foreignImports(analysis: Analysis): Map<ts.StringLiteralLikeNode, ForeignImport> {
  const { origins } = trace(analysis);
  const importOf = (node: ts.StringLiteralLikeNode, place: Place): ForeignImport => ({
    importer: node.getSourceFile().fileName,
    specifier: node.text,
    isRequired: ts.isCallExpression(node.parent)
      ? node.parent.expression.kind !== K.ImportKeyword
      : ts.isExternalModuleReference(node.parent),
    names: namesTaken(node.parent),
    isReached: origins.has(place),
  });
  return new Map([...analysis.modules.foreign].map(([node, place]) => [node, importOf(node, place)]));
}

/**
 * The counted values that a file gives to code which may be foreign, each with the imports that the code may come from.
 */
export function handOvers(analysis: Analysis, source: ts.SourceFile): { node: Node; specifiers: Node[] }[] {
  const { places, modules } = analysis;
  const sources = sourcesFrom(modules.foreign.values());
  const nodes = analysis.near.has(source) ? [...(analysis.files.get(source)?.nodes.keys() ?? [])] : [];
  return nodes.flatMap((node) => {
    if (ts.isJsxExpression(node) && node.expression && analysis.isCounted(node.expression))
      return [{ node: node.expression, specifiers: [] }];
    if (!syntax.isCall(node) || analysis.calleeOf(node).kind !== "dynamic") return [];
    const callee = places.of(syntax.calleeOf(node));
    if (callee === undefined || (callee.flags & (FOREIGN | LIBRARY)) !== FOREIGN) return [];
    const origins = originsOf([callee], sources);
    const specifiers = [...modules.foreign].flatMap(([specifier, place]) => (origins.has(place) ? [specifier] : []));
    const given = syntax.argumentsOf(node).map(withoutSpread);
    return given.filter((each) => analysis.isCounted(each)).map((each) => ({ node: each, specifiers }));
  });
}

/**
 * A package that a counted value reaches may be compiled, and then what it makes is a holder: a cache that is filled
 * later, a wrapper of a function that gives something counted, or a stage of a pipeline. So this makes the results of
 * those calls counted, whatever their types say.
 */
export function countHoldersOfPackages(analysis: Analysis): void {
  const { places, modules } = analysis;
  const { origins, calls } = trace(analysis);
  const reached = [...modules.foreign.values()].filter((place) => origins.has(place));
  const sources = sourcesFrom(reached);
  // A note says what its call gives, however the library was loaded.
  const unnoted = calls.filter((call) => analysis.members.noteOfNode(call) === undefined);
  const waiting = new Set(unnoted.filter((call) => sources.has(places.of(syntax.calleeOf(call))!)));
  for (let size = Infinity; waiting.size < size;) {
    size = waiting.size;
    const ends: Place[] = [];
    for (const call of waiting) {
      const result = places.of(call);
      if (!origins.has(result!) && !analysis.isCounted(call) && !analysis.hasCountedOperand(call)) continue;
      waiting.delete(call);
      result?.add(UNKNOWN);
      // What the package is given, now or later, may be passed to these or stored in them.
      for (const shape of syntax.argumentsOf(call).flatMap((each) => analysis.shapesOf(each))) {
        if (shape.kind === "module") continue;
        shape.at(shape.kind === "function" ? "traffic" : "contents").add(COUNTED | UNSURE);
        ends.push(shape.at(shape.kind === "function" ? "result" : "items"));
      }
      ends.push(...[syntax.calleeOf(call), ...syntax.argumentsOf(call)].flatMap((each) => places.of(each) ?? []));
    }
    places.graph.solve();
    for (const place of originsOf(ends, sources)) origins.add(place);
  }
}

/** `origins` are the places on the way from a foreign import to where something counted is given to its code. */
function trace(analysis: Analysis): { origins: Set<Place>; calls: syntax.CallNode[] } {
  const { places, modules, near } = analysis;
  const files = modules.foreign.size === 0 ? [] : [...near].flatMap((source) => analysis.files.get(source) ?? []);
  const calls = files.flatMap((file) => file.calls);
  const receivers: (Node | undefined)[] = [];
  for (const call of calls.filter((each) => passesCounted(analysis, each))) {
    const callee = syntax.unwrap(syntax.calleeOf(call));
    receivers.push(callee.kind === K.SuperKeyword ? syntax.baseOf(syntax.enclosingClass(call)) : callee);
    // One package's function may be passed along, to be called with the rest.
    receivers.push(...syntax.argumentsOf(call));
  }
  for (const node of files.flatMap((file) => [...file.nodes.keys()].filter(syntax.isClass)))
    if ((places.instances.get(node)?.bits ?? 0) & COUNTED) receivers.push(syntax.baseOf(node));
  const ends = receivers.flatMap((node) => places.of(node) ?? []);
  return { origins: originsOf(ends, sourcesFrom(modules.foreign.values())), calls };
}

/** An untyped foreign value is marked counted, since it may be a library's. So such a receiver is no evidence here. */
function passesCounted(analysis: Analysis, call: syntax.CallNode): boolean {
  const callee = syntax.unwrap(syntax.calleeOf(call));
  const operands = syntax.argumentsOf(call).map(withoutSpread);
  if (syntax.isAccess(callee) && analysis.shapesOf(callee.expression).length > 0) operands.push(callee.expression);
  return operands.some((each) => analysis.isCounted(each) || analysis.isCountingFunction(each));
}

function withoutSpread(argument: Node): Node {
  return ts.isSpreadElement(argument) ? argument.expression : argument;
}

/** Each place that a foreign value can come to from `starts`, with the places that it comes there from. */
export function sourcesFrom(starts: Iterable<Place>): Map<Place, Place[]> {
  const sources = new Map<Place, Place[]>([...starts].map((place) => [place, []]));
  for (const place of sources.keys()) {
    const shown = (place.exposed ?? []).flatMap(({ shapes = [] }) => shapes.filter((each) => each.bitsOf("escaped")));
    for (const next of [...place.targets, ...(place.derived ?? []), ...shown.map((shape) => shape.at("escaped"))]) {
      if (next.flags & FOREIGN && sources.get(next)?.push(place) === undefined) sources.set(next, [place]);
    }
  }
  return sources;
}

/** The places that a foreign value passes on its way to one of `ends`. */
function originsOf(ends: Place[], sources: ReadonlyMap<Place, Place[]>): Set<Place> {
  const origins = new Set(ends.filter((place) => sources.has(place)));
  for (const place of origins) for (const source of sources.get(place)!) origins.add(source);
  return origins;
}

function namesTaken(statement: Node): string[] | undefined {
  const clause = ts.isImportDeclaration(statement) ? statement.importClause : undefined;
  const list = ts.isExportDeclaration(statement) ? statement.exportClause : clause?.namedBindings;
  const first = clause?.name === undefined ? [] : ["default"];
  if (list === undefined) return clause && first;
  if (!ts.isNamedImports(list) && !ts.isNamedExports(list)) return undefined;
  return [...first, ...list.elements.map(({ name, propertyName = name }) => propertyName.text)];
}
