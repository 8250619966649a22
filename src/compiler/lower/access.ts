// Property reads and optional chains.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import { COUNTED, PRECISE } from "../classify/counted.ts";
import { anyIn } from "../classify/erasure.ts";
import { hasCountedOperand } from "../classify/escapes.ts";
import { viewSource } from "../classify/views.ts";
import { type Code, quote, span, splice } from "../emit/code.ts";
import type { Step } from "../ir.ts";
import * as syntax from "../syntax.ts";
import { type Builder, uncounted, type Value } from "./builder.ts";
import { assigns, lower, twice } from "./expressions.ts";
import { readNoted } from "./noted-calls.ts";

/** Code cannot be inserted between the links of an optional chain, so one with anything counted is spelled out. */
export interface Chain {
  /** Absent if the chain stays as it is written. */
  guards: Code[] | undefined;
  shortCircuits: Step[];
}

function involvesCounted(b: Builder, node: Node): boolean {
  const { analysis } = b;
  if (analysis.isCounted(node) || analysis.lentFunction(node) !== undefined) return true;
  if (syntax.isCall(node)) {
    const cancels = analysis.notedAt(node)?.note.cancels !== undefined;
    if (cancels || hasCountedOperand(analysis, node) || analysis.resultOf(node, syntax.calleeOf(node)) !== 0)
      return true;
  }
  return (node.flags & ts.NodeFlags.OptionalChain) !== 0 && involvesCounted(b, (node as syntax.AccessNode).expression);
}

export function lowerChain(b: Builder, node: Node, lowerLinks: (chain: Chain) => Value, otherwise = "void 0"): Value {
  const chain: Chain = { guards: involvesCounted(b, node) ? [] : undefined, shortCircuits: [] };
  const value = lowerLinks(chain);
  b.merge(chain.shortCircuits);
  if (!chain.guards?.length) return value;
  return { ...value, code: ["(", chain.guards.map((guard) => [guard, ` == null ? ${otherwise} : `]), value.code, ")"] };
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
  chain.guards.push(["(", stash, " = ", value.code, ")"]);
  return { ...value, code: stash };
}

/** The access, with new code for its object and its key. */
export function accessCode(node: syntax.AccessNode, object: Code, key: Code | undefined, chain?: Chain): Code {
  const children: [Node, Code][] = [[node.expression, object]];
  if (node.questionDotToken !== undefined && chain?.guards !== undefined)
    children.push([node.questionDotToken, key === undefined ? "." : ""]);
  if (key !== undefined) children.push([(node as ts.ElementAccessExpression).argumentExpression, key]);
  return splice(node, children);
}

/** The key that names the edge for a property. A private name is unique to its class. */
export function edgeKey(name: Node): string {
  if (!ts.isPrivateIdentifier(name)) return syntax.keyOf(name)!;
  let owner = name.parent;
  const declares = (member: Node): boolean => (member as { name?: ts.Identifier }).name?.text === name.text;
  while (owner.parent !== undefined && !(syntax.isClass(owner) && owner.members.some(declares))) owner = owner.parent;
  const { line } = name.getSourceFile().getLineAndCharacterOfPosition(owner.getStart());
  return (owner as syntax.ClassNode).heritageClauses === undefined ? name.text : `${name.text} (line ${line + 1})`;
}

/** Whether the access may run an accessor of the project's, whatever its type. */
export function mayRunCode(b: Builder, node: syntax.AccessNode): boolean {
  const { accessorNames } = b.analysis;
  if (accessorNames.size === 0) return false;
  const name = syntax.memberName(node);
  return name !== undefined
    ? accessorNames.has(name)
    : b.analysis.types.typeOf(node.expression)?.declared?.origin.kind === "compiled";
}

export function lowerAccess(b: Builder, node: syntax.AccessNode, chain: Chain | undefined): Value {
  const object = lowerBase(b, node, chain);
  const key = ts.isElementAccessExpression(node) ? lower(b, node.argumentExpression) : undefined;
  return readMember(b, node, object, key, chain);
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
  const bits = syntax.isTarget(node) && build === accessCode ? 0 : analysis.bitsOf(node);
  const plain = (objectCode = object.code): Code => build(node, objectCode, key?.code, chain);
  const again = (): [Code, Code] => twice(b, node.expression, object, key === undefined || !assigns(node));
  const operands = key === undefined ? [object] : [object, key];
  const runsCode = mayRunCode(b, node);

  if (viewSource(analysis, node) !== undefined)
    return lowerView(b, node, object, plain(), () => {
      const [first, second] = again();
      return [plain(first), second];
    });
  if ((bits & COUNTED) === 0) {
    const step = b.use(operands, runsCode);
    // A method, or an object inside it, may lead back to it.
    if (step !== undefined) step.inspects = !runsCode && analysis.types.typeOf(node)?.shape === "primitive";
    const isMethod =
      ts.isPropertyAccessExpression(node) &&
      ts.isPrivateIdentifier(node.name) &&
      !syntax.isCallee(node) &&
      analysis.members.declaredAt(node)?.isMethod;
    const givesCounted =
      isMethod &&
      analysis.types.signatures(analysis.types.typeOf(node)!).some((each) => analysis.counted.bits(each.result) !== 0);
    // What is behind an `any` lasts as long as the object that it is read from.
    if (anyIn(analysis.types.typeOf(node)) !== undefined) return { code: plain(), keepers: object.keepers };
    return uncounted(givesCounted ? b.runtime("compiled", plain()) : plain());
  }
  const noted = analysis.notedAt(node);
  if (noted !== undefined && noted.note.result !== "borrowed" && noted.note.result !== undefined) {
    const [first, second] = again();
    return readNoted(b, node, noted, { ...object, code: plain(first) }, second);
  }
  const declared = analysis.members.declaredAt(node);
  const dynamic =
    declared === undefined && key !== undefined && analysis.hasGetters(analysis.types.typeOf(node.expression));
  if (analysis.mayBeGetter(declared) || dynamic) {
    b.use(operands, true);
    return b.after(
      node,
      b.own(
        node,
        bits,
        operands,
        (frame, slot) => {
          if (key !== undefined && node.expression.kind !== K.SuperKeyword)
            return b.runtime("read", frame, slot, object.code, key.code);
          return b.runtime("claim", frame, slot, announceGetter(b, node, object, plain));
        },
        "a getter's result",
      ),
    );
  }
  const source = { code: plain(), keepers: object.keepers };
  // A weak field does not keep its value, so the read must.
  if (analysis.qualifiers.ofDeclared(declared) === "Weak")
    return b.own(
      node,
      bits | PRECISE,
      operands,
      (frame, slot) => b.runtime("retain", frame, slot, b.runtime("loadWeak", source.code)),
      "a weak read holds it for the expression",
    );
  const value = b.retain(node, bits, source, "effects");
  b.ends[0].readsElement = true;
  return object.keepers.length > 0 && !syntax.isCallee(node) ? b.after(node, value) : value;
}

function announceGetter(b: Builder, node: syntax.AccessNode, object: Value, plain: (object?: Code) => Code): Code {
  const name = syntax.memberName(node)!;
  if (node.expression.kind === K.SuperKeyword) {
    const base = b.analysis.members.declaredAt(node)?.origin.kind === "compiled";
    return base ? ["(", b.runtime("expect", b.frame), ", ", plain(span(node.expression)), ")"] : plain();
  }
  return plain(
    name.startsWith("#")
      ? b.runtime("expect", b.frame, object.code)
      : b.runtime("expectGetter", b.frame, object.code, quote(name)),
  );
}

/**
 * A typed array on the memory of `owner`. One that is used on the spot needs only that its owner lasts; one that
 * reaches a variable or a function gets a header, for which `withOwner` gives its code and its owner's.
 */
export function lowerView(b: Builder, node: Node, owner: Value, code: Code, withOwner: () => [Code, Code]): Value {
  const { parent } = syntax.rewrap(node);
  const views = b.analysis.views.expressions;
  const derived = syntax.isCallee(parent) ? syntax.rewrap(parent).parent : parent;
  const onTheSpot = syntax.isAccess(parent)
    ? !views.has(derived) || ts.isExpressionStatement(derived.parent)
    : ts.isExpressionStatement(parent) ||
      ts.isSpreadElement(parent) ||
      (syntax.isCall(parent) && !views.has(parent) && b.analysis.members.callee(parent).kind !== "project");
  if (onTheSpot) return { code, keepers: owner.keepers };
  const [first, second] = withOwner();
  return b.own(
    node,
    COUNTED | PRECISE,
    [owner],
    (frame, slot) => b.runtime("view", frame, slot, first, second),
    "a view, which keeps its owner",
  );
}
