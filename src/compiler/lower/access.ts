// Property reads and optional chains.
import { createHash } from "node:crypto";
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import { keepsAddress } from "../classify/addresses.ts";
import { callsMethod } from "../classify/callees.ts";
import { accessKey } from "../classify/flow/calls.ts";
import { COUNTED, NOT_PLAIN } from "../classify/flow/flags.ts";
import { alternativesOf } from "../classify/type-facts.ts";
import { type Code, constant, form, NOTHING, sequence, span, splice, stashed } from "../ir/code.ts";
import type { Step } from "../ir/graph.ts";
import { owning, runtime } from "../ir/runtime.ts";
import * as syntax from "../syntax.ts";
import type { TypeInfo } from "../types/table.ts";
import { type Builder, remarked, uncounted, type Value } from "./builder.ts";
import { assigns, lower, twice } from "./expressions.ts";
import { noteOfValue } from "./lent.ts";
import { readNoted } from "./noted-calls.ts";
import { isComputedWith } from "./primitives.ts";
import { lowerView } from "./views.ts";

/** Code cannot be inserted between the links of an optional chain, so one with anything counted is spelled out. */
export interface Chain {
  /** Absent if the chain stays as it is written. */
  guards: Code[] | undefined;
  shortCircuits: Step[];
}

function involvesCounted(b: Builder, node: Node): boolean {
  const { analysis } = b;
  if (analysis.isCounted(node) || analysis.numbers.has(node) || noteOfValue(analysis, node) !== undefined) return true;
  if (syntax.isCall(node)) {
    const cancels = analysis.notedAt(node)?.note.cancels !== undefined;
    if (cancels || analysis.announces(node) || analysis.hasCountedOperand(node)) return true;
  }
  return (node.flags & ts.NodeFlags.OptionalChain) !== 0 && involvesCounted(b, (node as syntax.AccessNode).expression);
}

export function lowerChain(b: Builder, node: Node, lowerLinks: (chain: Chain) => Value, otherwise = NOTHING): Value {
  const chain: Chain = { guards: involvesCounted(b, node) ? [] : undefined, shortCircuits: [] };
  const value = lowerLinks(chain);
  b.merge(chain.shortCircuits);
  if (!chain.guards?.length) return value;
  return { ...value, code: form("chain", chain.guards, otherwise, value.code) };
}

/** Lowers the part of a link before its dot or parenthesis. */
export function lowerBase(b: Builder, link: syntax.AccessNode | ts.CallExpression, chain: Chain | undefined): Value {
  const { expression } = link;
  const value = lower(b, expression, link.flags & expression.flags & ts.NodeFlags.OptionalChain ? chain : undefined);
  return guard(b, link, value, chain);
}

/** If the link is optional, tests `value`, and gives what stands for it in the rest of the chain. */
export function guard(
  b: Builder,
  link: syntax.AccessNode | ts.CallExpression,
  value: Value,
  chain: Chain | undefined,
): Value {
  if (link.questionDotToken === undefined || chain === undefined) return value;
  chain.shortCircuits.push(...b.ends);
  if (chain.guards === undefined) return value;
  const stash = b.stash();
  chain.guards.push(stashed(stash, value.code));
  return { ...value, code: stash };
}

/** The access, with new code for its object and its key. */
export function accessCode(node: syntax.AccessNode, object: Code, key: Code | undefined, chain?: Chain): Code {
  const children: [Node, Code][] = [[node.expression, object]];
  if (node.questionDotToken !== undefined && chain?.guards !== undefined)
    children.push([node.questionDotToken, key === undefined ? form("dot") : ""]);
  if (key !== undefined) children.push([(node as ts.ElementAccessExpression).argumentExpression, key]);
  return splice(node, children);
}

/** The class that declares a private name. */
export function declarerOf(name: ts.PrivateIdentifier): Node {
  let owner = name.parent;
  const declares = (member: Node): boolean => (member as { name?: ts.Identifier }).name?.text === name.text;
  while (owner.parent !== undefined && !(syntax.isClass(owner) && owner.members.some(declares))) owner = owner.parent;
  return owner;
}

/** One object can have a mixin's private field twice, so each has a hidden field beside it, whose value is its key. */
export function keyFieldOf(b: Builder, name: Node): string | undefined {
  const owner = ts.isPrivateIdentifier(name) ? declarerOf(name) : undefined;
  const base = owner !== undefined && syntax.isClass(owner) ? syntax.baseOf(owner) : undefined;
  const isMixin = base !== undefined && b.analysis.bindingOf(syntax.unwrap(base))?.kind === "parameter";
  const declared = isMixin
    ? (owner as syntax.ClassNode).members.find(
        (each) => (each as ts.PropertyDeclaration).name?.getText() === name.getText(),
      )
    : undefined;
  const isCounted = declared !== undefined && b.analysis.places.shapes.get(owner!)!.bitsOf("traffic") & COUNTED;
  return isCounted && ts.isPropertyDeclaration(declared) ? `#${b.name("arc")}_${name.getText().slice(1)}` : undefined;
}

/** The key that names the edge for a property. A private name is unique to its class. */
export function edgeKey(name: Node): string {
  if (!ts.isPrivateIdentifier(name)) return syntax.keyOf(name)!;
  const owner = declarerOf(name);
  if ((owner as syntax.ClassNode).heritageClauses === undefined) return name.text;
  // Its base may be in another file, or another package, and have a field of the same name.
  return `${name.text} (${createHash("sha1").update(owner.getText()).digest("hex").slice(0, 8)})`;
}

/** Whether the key may be an object of the project's, whose `toString` then runs. */
function convertsKey(b: Builder, node: syntax.AccessNode): boolean {
  return ts.isElementAccessExpression(node) && b.analysis.shapesOf(node.argumentExpression).length > 0;
}

/** Whether the access may run an accessor or a conversion of the project's, whatever its type. */
export function mayRunCode(b: Builder, node: syntax.AccessNode): boolean {
  if (convertsKey(b, node)) return true;
  const { accessorNames } = b.analysis;
  if (accessorNames.size === 0) return false;
  const name = syntax.memberName(node);
  if (name !== undefined) return accessorNames.has(name);
  return b.analysis.shapesOf(node.expression).some(({ kind }) => kind === "record");
}

export function lowerAccess(b: Builder, node: syntax.AccessNode, chain: Chain | undefined): Value {
  const object = lowerBase(b, node, chain);
  if (keepsAddress(b.analysis, node)) {
    b.use([object]);
    const reason = "left alone: the program keeps its address";
    const code = remarked("retain", node.expression, reason, runtime("addressed", object.code));
    return readMember(b, node, { ...object, code }, undefined, chain);
  }
  const key = ts.isElementAccessExpression(node) ? lower(b, node.argumentExpression) : undefined;
  return readMember(b, node, object, key, chain);
}

/** Whether the value may be a library's object, or foreign code's, so that the runtime must look `keys` up in notes. */
export function mayHaveNotes({ analysis }: Builder, node: Node, keys: (string | undefined)[]): boolean {
  if (!analysis.isOpaque(node)) return false;
  // A view's buffer is a dependent too.
  if (analysis.isArrayLike(node)) return keys.includes("buffer");
  const type = analysis.types.typeOf(node);
  const instance = type?.isThis ? type.parts[0] : type;
  const parts = alternativesOf(instance);
  return parts.length === 0 || !parts.every(isOwnClass);
}

/** Whether the type is one of the project's classes, and so is each class above it. */
function isOwnClass(type: TypeInfo): boolean {
  const { declared, bases } = type.target ?? type;
  const nodes = declared?.origin.kind === "compiled" ? declared.nodes().filter(syntax.isClass) : [];
  // A base that is `any` is not among the type's bases.
  const isKnown = (node: syntax.ClassNode): boolean => syntax.baseOf(node) === undefined || bases.length > 0;
  return nodes.length > 0 && nodes.every(isKnown) && bases.every(isOwnClass);
}

/** Whether the method that is being called may be a closure, which must last for the call. */
export function isCountedCallee({ analysis }: Builder, node: syntax.AccessNode): boolean {
  const call = syntax.rewrap(node).parent as syntax.CallNode;
  const callee = analysis.calleeOf(call);
  return (
    analysis.isCounted(node) &&
    !callsMethod(analysis, call) &&
    (callee.kind === "dynamic" || (callee.kind === "noted" && callee.indirect === true))
  );
}

function mayBeGetter({ analysis }: Builder, node: syntax.AccessNode): boolean {
  const name = syntax.memberName(node);
  if (name === undefined) return analysis.hasGetters(node.expression);
  const declared = analysis.members.declaredAt(node);
  if (name.startsWith("#") || node.expression.kind === K.SuperKeyword) {
    const getter = analysis.isAccessor(declared) ? declared!.nodes().find(ts.isGetAccessorDeclaration) : undefined;
    return getter?.body !== undefined && declared!.origin.kind === "compiled" && analysis.returnsCounted(getter);
  }
  // A package may have been built by tsarc.
  if (declared?.isAccessor && declared.origin.kind === "outside")
    return analysis.notebook.packageOf(declared) === undefined;
  if (analysis.definedAccessors.has(name)) return true;
  const isNamed = analysis.accessorNames.has(name) || analysis.accessorNames.has("");
  return isNamed && (analysis.hasGetters(node.expression) || analysis.isOpaque(node.expression));
}

/** Reads the member that `node` names, from an object and a key that have been lowered. `build` gives the read's code. */
export function readMember(
  b: Builder,
  node: syntax.AccessNode,
  object: Value,
  key: Value | undefined,
  chain?: Chain,
  build = accessCode,
): Value {
  const { analysis } = b;
  const isCallee = syntax.isCallee(node) && syntax.rewrap(node).parent.kind !== K.NewExpression;
  const isRead = isCallee ? isCountedCallee(b, node) : !syntax.isTarget(node) || build !== accessCode;
  const bits = isRead ? analysis.bitsOf(node) : 0;
  const plain = (objectCode = object.code, keyCode = key?.code): Code => build(node, objectCode, keyCode, chain);
  const operands = key === undefined ? [object] : [object, key];
  const name = (): Code => key?.code ?? constant(syntax.memberName(node)!);
  /** The code for the read, and then the code that gives its object and its key again. */
  const again = (): [Code, Code, Code] => {
    const [first, second] = twice(b, node.expression, object, key === undefined || !assigns(node));
    const keys = key && twice(b, (node as ts.ElementAccessExpression).argumentExpression, key);
    return [plain(first, keys?.[0]), second, keys?.[1] ?? name()];
  };

  if ((bits & COUNTED) === 0 && analysis.numbers.has(node))
    return readUncounted(b, node, operands, runtime("gotNumber", ...again()));
  const noted = bits & COUNTED ? analysis.notedAt(node) : undefined;
  if (noted?.note.result === "view")
    return lowerView(b, node, object, plain(), () => again().slice(0, 2) as [Code, Code]);
  const isGetter = (bits & COUNTED) !== 0 && noted === undefined && mayBeGetter(b, node);
  if ((bits & COUNTED) === 0 || (!isGetter && noted === undefined && isComputedWith(b, node)))
    return readUncounted(b, node, operands, plain());
  if (noted !== undefined && (noted.note.manual !== undefined || (noted.note.result ?? "borrowed") !== "borrowed")) {
    const [code, owner, keyAgain] = again();
    return readNoted(b, node, noted, { ...object, code }, owner, keyAgain);
  }
  if (isGetter) {
    b.use(operands, true);
    const isPrivate = syntax.memberName(node)?.startsWith("#") && key === undefined;
    const call =
      node.expression.kind === K.SuperKeyword
        ? owning("claim", sequence([form("announce", undefined)], plain(span(node.expression))))
        : isPrivate
          ? owning("claim", plain(form("announce", object.code)))
          : owning(analysis.isOpaque(node.expression) ? "readOpaque" : "read", object.code, name());
    return b.after(node, b.own(node, bits, operands, call, "a getter's result"));
  }
  // A weak field does not keep its value, so the read must.
  if (analysis.qualifiers.ofDeclared(analysis.members.declaredAt(node)) === "Weak") {
    const call = owning("retain", runtime("loadWeak", plain()));
    return b.own(node, bits | NOT_PLAIN, operands, call, "a weak read holds it for the expression");
  }
  const isIndexed = isIndexedView(b, node);
  if (noted === undefined && !isCallee && !isIndexed && mayHaveNotes(b, node.expression, [syntax.memberName(node)])) {
    b.use(operands, mayRunCode(b, node));
    const read = again();
    return b.after(node, b.own(node, bits, operands, owning("got", ...read), "whatever it turns out to be"));
  }
  if (convertsKey(b, node)) b.use(operands, true);
  const isSteady = analysis.isSteady(node.expression, accessKey(node));
  const value = b.load(node, bits, { code: plain(), keepers: object.keepers, isSteady }, true, "reads");
  if (isIndexed) return { code: value.code, keepers: [...object.keepers, ...value.keepers] };
  return object.keepers.length > 0 && !isCallee ? b.after(node, value) : value;
}

/** Whether the access is the `mat.data` of an untyped `mat.data[i]` or `mat.data.fill(0);`. A view there is used on the spot. */
function isIndexedView({ analysis }: Builder, node: syntax.AccessNode): boolean {
  const outer = syntax.rewrap(node);
  const { parent } = outer;
  if (!syntax.isAccess(parent) || parent.expression !== outer) return false;
  const name = syntax.memberName(parent);
  const isDone = syntax.isCallee(parent)
    ? (name === "fill" || name === "set") && syntax.isDiscarded(syntax.rewrap(parent).parent)
    : name === "length" || (ts.isElementAccessExpression(parent) && name !== "buffer");
  return isDone && analysis.isOpaque(node.expression) && analysis.notebook.views.has(syntax.memberName(node) ?? "");
}

function readUncounted(b: Builder, node: syntax.AccessNode, operands: Value[], code: Code): Value {
  const { analysis } = b;
  const runsCode = mayRunCode(b, node);
  // Unless the result is a primitive, it may lead back to the object.
  b.use(operands, runsCode, !runsCode && analysis.types.typeOf(node)?.shape === "primitive" ? "inspects" : "any");
  // A private method cannot be marked by its key, so it is marked where it is used as a value.
  const isPrivate = ts.isPropertyAccessExpression(node) && ts.isPrivateIdentifier(node.name) && !syntax.isCallee(node);
  const method = isPrivate
    ? analysis.members
        .declaredAt(node)
        ?.nodes()
        .filter(ts.isMethodDeclaration)
        .find((each) => each.body)
    : undefined;
  const mark = method && analysis.markOf(method);
  return uncounted(mark === undefined ? code : runtime(mark, code));
}
