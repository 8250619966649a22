// A call whose operands have been lowered. It can be printed as written, or "taken apart": its function, `this` and
// arguments then become separate operands, as the runtime needs them.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import type { Callee } from "../classify/callees.ts";
import { movedOperands, movedVariables } from "../classify/consumes.ts";
import { type Code, constant, form, NOTHING, splice } from "../ir/code.ts";
import type { Slot, Step } from "../ir/graph.ts";
import type { Access, Call } from "../ir/operations.ts";
import type { Invocation } from "../ir/runtime.ts";
import * as syntax from "../syntax.ts";
import { accessCode, type Chain, guard, isCountedCallee, lowerBase, readMember } from "./access.ts";
import { type Builder, keepersOfAll, uncounted, type Value } from "./builder.ts";
import { assigns, lower, twice } from "./expressions.ts";
import { lowerSpread } from "./literals.ts";
import { mayBeObject } from "./primitives.ts";

export interface Operand extends Value {
  node: Node;
}

export class CallSite {
  readonly b: Builder;
  readonly node: syntax.CallNode;
  readonly callee: Callee;
  readonly target: Node;
  readonly chain: Chain | undefined;
  receiver: Operand | undefined;
  /** The function. For a method that is not taken apart, only its keepers count. */
  fn: Value = uncounted("");
  key: Value | undefined;
  /** Set once the call is taken apart: the code for its `this`. */
  self: Code | undefined;
  args: Operand[] = [];
  /** Set once the call is taken apart: the code for the name by which the function is reached. */
  name: Code = "";
  readonly moved: Node[];

  constructor(b: Builder, node: syntax.CallNode, chain: Chain | undefined) {
    this.b = b;
    this.node = node;
    this.chain = chain;
    this.callee = b.analysis.calleeOf(node);
    this.name = constant(this.callee.name);
    this.target = syntax.unwrap(syntax.calleeOf(node));
    this.moved = movedOperands(b.analysis, node);
  }

  get operands(): Value[] {
    return [...(this.receiver === undefined ? [] : [this.receiver]), this.fn, ...this.args];
  }

  /** Lowers the callee. With `apart`, a method is read as a value, and `self` is set. */
  lowerCallee(apart: boolean): void {
    const { b, node, target, chain } = this;
    const optional = ts.isCallExpression(node) && node.questionDotToken !== undefined;
    if (!syntax.isAccess(target) || node.kind === K.NewExpression) {
      this.fn = ts.isCallExpression(node) ? lowerBase(b, node, chain) : lower(b, syntax.calleeOf(node));
      if (apart) this.self = NOTHING;
      return;
    }
    const inChain = target.flags & ts.NodeFlags.OptionalChain ? chain : undefined;
    const object = lowerBase(b, target, inChain);
    this.receiver = { ...object, node: target.expression };
    this.key = ts.isElementAccessExpression(target) ? lower(b, target.argumentExpression) : undefined;
    if (apart && this.key !== undefined && this.callee.kind === "dynamic") {
      const [first, second] = twice(
        b,
        (target as ts.ElementAccessExpression).argumentExpression,
        this.key,
        !assigns(node),
      );
      this.key = { ...this.key, code: first };
      this.name = second;
    }
    if (apart || isCountedCallee(b, target) || (optional && chain?.guards !== undefined)) {
      const [first, second] =
        typeof object.code === "string"
          ? [object.code, object.code]
          : twice(b, target.expression, object, !ts.isIdentifier(syntax.unwrap(target.expression)) || !assigns(node));
      this.self = second;
      this.fn = readMember(b, target, { ...object, code: first }, this.key, inChain);
    }
    if (optional) this.fn = guard(b, node, this.fn, chain);
  }

  lowerArguments(): void {
    const { b } = this;
    this.args = syntax
      .argumentsOf(this.node)
      .map((node) => ({ ...(ts.isSpreadElement(node) ? lowerSpread(b, node) : lower(b, node)), node }));
  }

  /** The call as it is written, or as near as can be once it is taken apart. */
  code(fn = this.fn.code, self = this.self): Code {
    const { node, target, chain } = this;
    const args = this.args.map(({ node: argument, code }): [Node, Code] => [argument, code]);
    const written = syntax.calleeOf(node);
    if (self !== undefined && this.receiver !== undefined) {
      if (ts.isTaggedTemplateExpression(node))
        return splice(node, [[written, form("call", form("member", fn, "bind"), [self])], ...args]);
      return form("call", form("member", fn, "call"), [self, ...this.args.map(({ code }) => code)]);
    }
    let callee = fn;
    if (this.receiver !== undefined) {
      const access = accessCode(target as syntax.AccessNode, this.receiver.code, this.key?.code, chain);
      callee = written === target ? access : splice(written, [[target, access]]);
    } else if (node.kind === K.NewExpression && this.fn.keepers.length > 0) callee = form("group", fn);
    const dot = ts.isCallExpression(node) && chain?.guards !== undefined ? node.questionDotToken : undefined;
    return splice(node, [[written, callee], ...(dot === undefined ? [] : [[dot, ""] as const]), ...args]);
  }

  /** A tagged template, with another tag. */
  template(tag: Code): Code {
    return splice(this.node, [
      [syntax.calleeOf(this.node), tag],
      ...this.args.map(({ node, code }): [Node, Code] => [node, code]),
    ]);
  }

  /** Wraps the last thing that is evaluated before the call. Returns false if there is no argument to wrap. */
  wrapLast(wrap: (code: Code) => Code): boolean {
    const last = this.args.at(-1);
    if (last === undefined) return false;
    last.code = ts.isSpreadElement(last.node) ? form("spread", wrap(form("array", [last.code]))) : wrap(last.code);
    return true;
  }

  /** Records that the call runs here. */
  run(effect: boolean, access: Access = "any"): Step<Call> | undefined {
    const uses = keepersOfAll(this.operands);
    if (uses.length === 0 && !effect) return undefined;
    const consumes = this.moved.flatMap(syntax.leavesOf).flatMap((leaf) =>
      movedVariables(this.b.analysis, leaf).flatMap((binding): [Slot, Node][] => {
        const slot = this.b.variables.get(binding);
        return slot === undefined ? [] : [[slot, leaf]];
      }),
    );
    return this.b.step<Call>(this.node, { kind: "call", uses, access, effect, consumes });
  }

  /** The call's value, when it has no counted result. */
  plain(code = this.code()): Value {
    const value = uncounted(code);
    return this.operands.some(({ keepers }) => keepers.length > 0) ? this.b.after(this.node, value) : value;
  }

  /** The operands that must last until the result is counted, because it may be one of them. A moved one is gone. */
  get lasting(): Value[] {
    return this.operands.filter((each) => !this.moved.includes((each as Operand).node));
  }

  /** The call's value, when `call` leaves a reference to it in a slot. */
  owned(bits: number, call: Invocation, reason?: string, access?: Access): Value {
    return this.b.after(this.node, this.b.own(this.node, bits, this.lasting, call, reason, access));
  }
}

const CONVERTING = /^(join|toString|toLocaleString|sort|toSorted)$/;

/** Whether the call is the platform's arithmetic, text or collection code, and so runs none of the program's code. */
export function isHarmless({ b, receiver, args, target }: CallSite): boolean {
  const { types, notebook } = b.analysis;
  const type = receiver && types.typeOf(receiver.node);
  const name = type?.declared?.origin.package === "standard" ? (notebook.namesOf(type)[0] ?? "") : "";
  const isCollection = /^(\w*Array|Map|Set)$/.test(name);
  // Text and arithmetic convert their operands, and a few of an array's methods its elements.
  const converts = isCollection
    ? type!.parts.some(({ shape }) => shape !== "primitive") &&
      CONVERTING.test(syntax.memberName(target as syntax.AccessNode) ?? "join")
    : args.some(({ node }) => mayBeObject(b, node));
  const simple = (isCollection || type?.shape === "primitive" || name === "Math") && !converts;
  return (
    simple &&
    args.every(
      ({ node }) =>
        types.typeOf(node) === undefined ||
        (types.signatures(types.typeOf(node)!).length === 0 && !b.analysis.isCountingFunction(node)),
    )
  );
}
