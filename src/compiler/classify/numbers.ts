// Finds the untyped reads that give numbers, such as `image.cols` or a pixel. With no type to say so, each might be a
// handle, and all the geometry that it goes on to would be counted. The guess is tested as the program runs.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import * as syntax from "../syntax.ts";
import type { Analysis } from "./analysis.ts";
import { COUNTED, FOREIGN, LIBRARY, OPAQUE } from "./flow/flags.ts";
import type { Place } from "./flow/place.ts";
import { isAny } from "./type-facts.ts";

const ARITHMETIC = /^([-*/%&|^]|\*\*|<<|>>>?)=?$|^[<>]=?$/;
const SIZES = /^(rows|cols|width|height|length|size)$/;

interface Read {
  node: Node;
  name: string | undefined;
  place: Place;
}

/** `analysis` must have a solved graph. Each of the nodes is an access, or a name in a declaration's pattern. */
export function findNumbers(analysis: Analysis): Set<Node> {
  const { places, libraries, usesQualifiers, hasPlainBodies } = analysis;
  // Where arithmetic works on handles, it is no sign of a number. A package does not know its users' libraries.
  const converts = libraries.some(({ handles }) => [...handles.values()].some(({ note }) => note.consumedByConversion));
  if (converts || usesQualifiers || hasPlainBodies) return new Set();
  const files = [...analysis.near].flatMap((source) => analysis.files.get(source) ?? []);
  const all = files.flatMap(({ nodes }) => nodes.keys().flatMap((node) => readAt(analysis, node) ?? []));
  const reads = all.filter(({ node, place }) => place.targets.length > 0 || ts.isBindingElement(node));
  if (reads.length === 0) return new Set();

  const computed = new Set(files.flatMap(({ nodes }) => nodes.keys().filter(isOperand)).map((node) => places.of(node)));
  const given = new Set(
    files
      .flatMap(({ calls }) => calls)
      .filter((call) => (places.of(syntax.calleeOf(call))?.flags ?? 0) & (LIBRARY | FOREIGN))
      .flatMap((call) => syntax.argumentsOf(call).map((each) => places.of(each))),
  );
  const leadingTo = sourcesOf(reads.map(({ place }) => place));
  const objects = leadingTo((place) => (place.derived ?? place.exposed) !== undefined);
  const [numbers, passed] = [leadingTo((place) => computed.has(place)), leadingTo((place) => given.has(place))];
  const isNumber = ({ node, name, place }: Read): boolean => {
    if (objects.has(place)) return false;
    // A handle may share an array with numbers, so arithmetic further on is not enough for what a library is given.
    const variable = ts.isVariableDeclaration(node.parent) ? places.of(node.parent.name) : place;
    return computed.has(variable) || SIZES.test(name ?? "") || (numbers.has(place) && !passed.has(place));
  };
  return new Set(reads.filter(isNumber).map(({ node }) => node));
}

/** The read that `node` makes, if that is of opaque code's value, and neither a type nor a note says what it gives. */
function readAt({ places, types, members }: Analysis, node: Node): Read | undefined {
  let [holder, value, name]: [Node?, Node?, string?] = [];
  if (syntax.isAccess(node) && !syntax.isTarget(node) && !syntax.isCallee(node))
    [holder, value, name] = [node.expression, node, syntax.memberName(node)];
  else if (ts.isBindingElement(node) && isSimple(node))
    [holder, value, name] = [node.parent, node.name, syntax.keyOf(node.propertyName ?? node.name!)];
  const place = places.of(value);
  if (place === undefined || !(place.flags & COUNTED) || place.shapes !== undefined) return undefined;
  const type = types.typeOf(syntax.unwrap(holder!));
  if (!((places.of(holder)?.flags ?? 0) & OPAQUE) || (type !== undefined && !isAny(type))) return undefined;
  return members.noteOfNode(node) === undefined ? { node, name, place } : undefined;
}

/** A name in `const { rows, cols: width } = image`, which can be tested right after it is read. */
function isSimple({ parent, name, propertyName, initializer, dotDotDotToken }: ts.BindingElement): boolean {
  const statement = ts.isVariableDeclaration(parent.parent) ? parent.parent.parent.parent : parent;
  const isNamed =
    ts.isObjectBindingPattern(parent) && [name, propertyName ?? name].every((each) => ts.isIdentifier(each!));
  return isNamed && ts.isVariableStatement(statement) && initializer === undefined && dotDotDotToken === undefined;
}

function isOperand(node: Node): boolean {
  if (!ts.isIdentifier(node) && !syntax.isAccess(node) && !syntax.isCall(node)) return false;
  const { parent } = syntax.rewrap(node);
  if (ts.isPrefixUnaryExpression(parent)) return parent.operator !== K.ExclamationToken;
  if (ts.isCallExpression(parent)) return !syntax.isCallee(node) && /^Math\.\w+$/.test(parent.expression.getText());
  if (!ts.isBinaryExpression(parent)) return false;
  const operator = parent.operatorToken.getText();
  return operator === "+" ? isOperandOfSum(parent) : ARITHMETIC.test(operator);
}

/** A `+` may join a handle's text to a string, unless more arithmetic follows. */
function isOperandOfSum(sum: Node): boolean {
  let { parent } = syntax.rewrap(sum);
  while (ts.isBinaryExpression(parent) && parent.operatorToken.kind === K.PlusToken)
    ({ parent } = syntax.rewrap(parent));
  return ts.isBinaryExpression(parent) && ARITHMETIC.test(parent.operatorToken.getText());
}

/** Gives a way to find which places that `starts` flow to flow on to a place that passes a test. */
function sourcesOf(starts: Place[]): (test: (place: Place) => boolean) => Set<Place> {
  const sources = new Map<Place, Place[]>(starts.map((place) => [place, []]));
  for (const place of sources.keys())
    for (const next of place.targets) if (sources.get(next)?.push(place) === undefined) sources.set(next, [place]);
  return (test) => {
    const found = new Set([...sources.keys()].filter(test));
    for (const place of found) for (const source of sources.get(place)!) found.add(source);
    return found;
  };
}
