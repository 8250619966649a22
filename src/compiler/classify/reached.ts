// Which imports of foreign code a counted value reaches.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import * as syntax from "../syntax.ts";
import type { Analysis } from "./analysis.ts";
import { COUNTED, FOREIGN, type Place, UNKNOWN } from "./flow/graph.ts";

export interface ForeignImport {
  importer: string;
  specifier: string;
  isRequired: boolean;
  /** The exports that it takes. Without a list, it may use any. */
  names?: string[];
  isReached: boolean;
}

export function foreignImports(analysis: Analysis): ForeignImport[] {
  const { origins } = trace(analysis);
  return [...analysis.modules.foreign].map(([node, place]) => ({
    importer: node.getSourceFile().fileName,
    specifier: node.text,
    isRequired: ts.isCallExpression(node.parent)
      ? node.parent.expression.kind !== K.ImportKeyword
      : ts.isExternalModuleReference(node.parent),
    names: namesTaken(node.parent),
    isReached: origins.has(place),
  }));
}

/**
 * Such a package may be compiled, and then what it makes is a holder: a cache that is filled later, or a wrapper of a
 * function that gives something counted. So the results of those calls are counted, whatever their types say.
 */
export function countHoldersOfPackages(analysis: Analysis): void {
  const { places } = analysis;
  const { origins, calls } = trace(analysis);
  for (const call of calls) {
    const result = places.of(call);
    if (result === undefined || !origins.has(places.of(syntax.calleeOf(call))!)) continue;
    if (!origins.has(result) && !passesCounted(analysis, call)) continue;
    result.add(UNKNOWN);
    // What the holder is given later may be passed on to these.
    const given = syntax.argumentsOf(call).flatMap((each) => analysis.shapesOf(each));
    for (const shape of given) if (shape.kind === "function") shape.at("traffic").add(COUNTED);
  }
  places.graph.solve();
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
  return { origins: originsOf(ends, modules.foreign.values()), calls };
}

/** An untyped value from foreign code counts as counted, since it may be a library's. Calling its methods shows nothing. */
function passesCounted(analysis: Analysis, call: syntax.CallNode): boolean {
  const callee = syntax.unwrap(syntax.calleeOf(call));
  const operands = syntax.argumentsOf(call).map((each) => (ts.isSpreadElement(each) ? each.expression : each));
  if (syntax.isAccess(callee) && analysis.shapesOf(callee.expression).length > 0) operands.push(callee.expression);
  return operands.some((each) => analysis.isCounted(each) || analysis.isCountingFunction(each));
}

/** The places that a foreign value passes on its way from one of `starts` to one of `ends`. */
function originsOf(ends: Place[], starts: Iterable<Place>): Set<Place> {
  const sources = new Map<Place, Place[]>([...starts].map((place) => [place, []]));
  for (const place of sources.keys()) {
    const shown = (place.exposed ?? []).flatMap(({ shapes = [] }) => shapes.filter((each) => each.bitsOf("escaped")));
    for (const next of [...place.targets, ...(place.derived ?? []), ...shown.map((shape) => shape.at("escaped"))]) {
      if (next.flags & FOREIGN && sources.get(next)?.push(place) === undefined) sources.set(next, [place]);
    }
  }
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
