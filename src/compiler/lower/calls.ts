// Calls. The caller keeps the receiver and the arguments alive, and claims the result.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import { returnsRetained, taggedConsumes } from "../classify/annotations.ts";
import { movedOperands, movedVariables } from "../classify/consumes.ts";
import { COUNTED, EXPOSES } from "../classify/counted.ts";
import type { Callee, Noted } from "../classify/members.ts";
import { isEmitter, storingBase } from "../classify/platform.ts";
import { viewSource } from "../classify/views.ts";
import { type Code, join, span, splice } from "../emit/code.ts";
import type { Slot, Step } from "../ir.ts";
import { deadAfter } from "../liveness.ts";
import * as syntax from "../syntax.ts";
import { accessCode, type Chain, guard, lowerBase, lowerView, readMember } from "./access.ts";
import { type Builder, uncounted, type Value } from "./builder.ts";
import { assigns, lower, twice } from "./expressions.ts";
import { lowerSpread } from "./literals.ts";
import { callNoted } from "./noted-calls.ts";
import { mayBeObject } from "./primitives.ts";
import { storeInto } from "./stores.ts";
import { readVariable } from "./variables.ts";

export interface Operand extends Value {
  node: Node;
}

/** A call whose operands have been lowered. It can be printed as written, or taken apart. */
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
  readonly moved: Node[];
  #step: Step | undefined;

  constructor(b: Builder, node: syntax.CallNode, chain: Chain | undefined) {
    this.b = b;
    this.node = node;
    this.chain = chain;
    this.callee = b.analysis.members.callee(node);
    this.target = syntax.unwrap(syntax.calleeOf(node));
    this.moved = movedOperands(b.analysis, node);
  }

  get operands(): Value[] {
    return [...(this.receiver === undefined ? [] : [this.receiver]), this.fn, ...this.args];
  }

  #operand(node: Node, chain?: Chain): Operand {
    const { b } = this;
    if (ts.isSpreadElement(node)) return { ...lowerSpread(b, node), node };
    const inner = syntax.unwrap(node);
    const isPromise =
      this.moved.includes(node) &&
      b.analysis.notebook.namesOf(b.analysis.types.typeOf(node)).some((name) => /^Promise(Like)?$/.test(name));
    if (!this.moved.includes(node) || (inner.kind === K.NewExpression && !isPromise))
      return { ...lower(b, node, chain), node };
    const value = ts.isIdentifier(inner) ? readVariable(b, inner, true) : lower(b, node, chain);
    const code = ts.isIdentifier(inner) ? splice(node, node === inner ? [] : [[inner, value.code]]) : value.code;
    return { ...value, code: () => this.#withoutAliases(code, isPromise), node };
  }

  /** A slot that is never read again must not count as an owner of what is moved. */
  #withoutAliases(code: Code, isPromise: boolean): Code {
    const { b } = this;
    const dead = this.#step === undefined ? [] : deadAfter(b.graph, this.#step, isPromise);
    if (dead.length === 0 && !isPromise) return code;
    return b.runtime(isPromise ? "movingPromise" : "unalias", b.frame, code, ...dead.map(({ index }) => String(index)));
  }

  /** Lowers the callee. With `apart`, a method is read as a value, and `self` is set. */
  lowerCallee(apart: boolean): void {
    const { b, node, target, chain } = this;
    const optional = ts.isCallExpression(node) && node.questionDotToken !== undefined;
    if (!syntax.isAccess(target) || node.kind === K.NewExpression) {
      this.fn = ts.isCallExpression(node) ? lowerBase(b, node, chain) : lower(b, syntax.calleeOf(node));
      if (apart) this.self = "void 0";
      return;
    }
    const inChain = target.flags & ts.NodeFlags.OptionalChain ? chain : undefined;
    const object =
      this.moved.includes(target.expression) && inChain === undefined
        ? this.#operand(target.expression)
        : lowerBase(b, target, inChain);
    this.receiver = { ...object, node: target.expression };
    this.key = ts.isElementAccessExpression(target) ? lower(b, target.argumentExpression) : undefined;
    if (apart || b.analysis.isCounted(target) || (optional && chain?.guards !== undefined)) {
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
    this.args = syntax.argumentsOf(this.node).map((argument) => this.#operand(argument));
  }

  /** The call as it is written, or as near as can be once it is taken apart. */
  code(fn = this.fn.code, self = this.self): Code {
    const { node, target, chain } = this;
    const args = this.args.map(({ node: argument, code }): [Node, Code] => [argument, code]);
    const written = syntax.calleeOf(node);
    if (self !== undefined && this.receiver !== undefined) {
      if (ts.isTaggedTemplateExpression(node)) return splice(node, [[written, [fn, ".bind(", self, ")"]], ...args]);
      return [fn, ".call(", join([self, ...this.args.map(({ code }) => code)]), ")"];
    }
    let callee = fn;
    if (this.receiver !== undefined) {
      const access = accessCode(target as syntax.AccessNode, this.receiver.code, this.key?.code, chain);
      callee = written === target ? access : splice(written, [[target, access]]);
    } else if (node.kind === K.NewExpression && this.fn.keepers.length > 0) callee = ["(", fn, ")"];
    const dot = ts.isCallExpression(node) && chain?.guards !== undefined ? node.questionDotToken : undefined;
    return splice(node, [[written, callee], ...(dot === undefined ? [] : [[dot, ""] as const]), ...args]);
  }

  /** Wraps the last thing that is evaluated before the call. Returns false if there is no argument to wrap. */
  wrapLast(wrap: (code: Code) => Code): boolean {
    const last = this.args.at(-1);
    if (last === undefined) return false;
    last.code = ts.isSpreadElement(last.node) ? ["...", wrap(["[", last.code, "]"])] : wrap(last.code);
    return true;
  }

  /** Records that the call runs here. */
  run(effect: boolean): Step | undefined {
    const step = (this.#step = this.b.use(this.operands, effect));
    const consumes = this.moved.flatMap(syntax.leavesOf).flatMap((leaf) =>
      movedVariables(this.b.analysis, leaf).flatMap((binding): [Slot, Node][] => {
        const slot = this.b.variables.get(binding);
        return slot === undefined ? [] : [[slot, leaf]];
      }),
    );
    if (step !== undefined && consumes.length > 0) step.consumes = consumes;
    return step;
  }

  /** The call's value, when it has no counted result. */
  plain(code = this.code()): Value {
    const value = uncounted(code);
    return this.operands.some(({ keepers }) => keepers.length > 0) ? this.b.after(this.node, value) : value;
  }

  /** The call's value, when `print` leaves a reference to it in a slot. */
  owned(
    bits: number,
    print: (frame: Code, slot: Code, step: Step) => Code,
    reason?: string,
    facts?: Partial<Step>,
  ): Value {
    // The result may be one of the operands, so they last until it is counted. A moved one is gone.
    const operands = this.operands.filter((each) => !this.moved.includes((each as Operand).node));
    const value = this.b.own(this.node, bits, operands, print, reason);
    Object.assign(this.b.ends[0], facts);
    return this.b.after(this.node, value);
  }

  /** Whether a moved operand is a parameter, which the callers still hold. */
  isForwarded(operand: Node): boolean {
    return syntax.leavesOf(operand).some((leaf) => movedVariables(this.b.analysis, leaf).at(-1)?.kind === "parameter");
  }
}

export function lowerCall(b: Builder, node: syntax.CallNode, chain: Chain | undefined): Value {
  const site = new CallSite(b, node, chain);
  const source = viewSource(b.analysis, node);
  if (source !== undefined) return callForView(site, source);
  if (site.target.kind === K.SuperKeyword || site.target.kind === K.ImportKeyword) return callKeyword(site);
  const { callee } = site;
  if (callee.kind === "noted" && callee.note.via !== "construct") return callNoted(site, callee);
  if (node.kind === K.NewExpression) return construct(site);
  if (mayBeBuiltIn(site)) return callNoted(site, dispatched(site));
  const bits = b.analysis.resultOf(node, syntax.calleeOf(node));
  const exact = callee.kind === "project" && callee.exact;
  const claims = (bits & COUNTED) !== 0;
  site.lowerCallee(claims && !exact && callee.kind === "project");
  site.lowerArguments();
  const writeBack = passArguments(site);
  const step = site.run(!isHarmless(site));
  const suspends = exact && (syntax.isAsync(callee.definition!) || syntax.isGenerator(callee.definition!));
  if (step === undefined || !exact || suspends)
    return writeBack(claims ? claimResult(site, bits, exact) : site.plain());
  step.calls = callee.definition;
  const slots =
    site.args.some((each) => ts.isSpreadElement(each.node)) || ts.isTaggedTemplateExpression(node)
      ? []
      : site.args.map(({ slot }) => slot);
  let last = step;
  if (slots.some(Boolean))
    site.wrapLast(
      (code) => () =>
        last.offered === undefined ? code : b.runtime("offer", b.frame, String(last.offered.index), code),
    );
  const value = claims ? claimResult(site, bits, exact) : site.plain();
  last = b.graph.steps.findLast((each) => each.op !== "point")!;
  // A result that comes with its own reference does not need the arguments, but one that is only retained does.
  if (!claims || b.analysis.returnsCounted(callee.definition!)) last.passes = { callee: callee.definition!, slots };
  return writeBack(value);
}

/** Whether the method is declared by the project, and may be the platform's: through an interface, or a merged one. */
function mayBeBuiltIn({ b: { analysis }, callee, target }: CallSite): boolean {
  if (callee.kind !== "project" || callee.declared === undefined || callee.definition !== undefined) return false;
  if (analysis.conversions.builtIn(callee.declared).bits !== 0) return true;
  const receiver = syntax.isAccess(target) ? analysis.types.typeOf(target.expression) : undefined;
  return isEmitter(analysis, receiver);
}

function dispatched({ b, callee }: CallSite): Noted {
  const notes = b.analysis.notebook.packageOf({ origin: { kind: "outside", package: "standard" } })!;
  return { kind: "noted", name: callee.name, notes, note: { via: "dispatch" } };
}

const CONVERTING = /^(join|toString|toLocaleString|sort|toSorted)$/;

/** The platform's arithmetic and text, which run none of the program's code. */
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
    args.every(({ node }) => types.typeOf(node) === undefined || types.signatures(types.typeOf(node)!).length === 0)
  );
}

function declarationsOf({ callee }: CallSite): Node[] {
  if (callee.kind === "noted") return [];
  return callee.kind === "project" && callee.definition !== undefined
    ? [callee.definition]
    : (callee.declared?.nodes() ?? []);
}

/** Applies `@consumes` and `out(…)`. Returns what adds the write-backs to the call's value. */
function passArguments(site: CallSite): (value: Value) => Value {
  const { b } = site;
  const counted = site.args.some(({ node }) => b.analysis.isCounted(node));
  const tagged = counted ? declarationsOf(site).flatMap(taggedConsumes) : [];
  const outs: [Node, string][] = [];
  site.args.forEach((argument, index) => {
    if (tagged.includes(index)) argument.code = b.runtime("forConsumer", argument.code);
    else if (site.moved.includes(argument.node)) {
      b.forcesFrame = true;
      argument.code = b.runtime("moving", b.frame, argument.code, ...(site.isForwarded(argument.node) ? ["true"] : []));
    }
    const inner = syntax.unwrap(argument.node);
    if (!ts.isCallExpression(inner) || inner.arguments.length !== 1 || !b.analysis.isCallOf("out", inner)) return;
    const stash = b.stash();
    argument.code = [stash, " = ", argument.code];
    outs.push([syntax.unwrap(inner.arguments[0]), stash]);
  });
  return (value) => {
    const stores = outs.map(([target, stash]) => storeInto(b, target, b.runtime("writtenBack", stash), true));
    return stores.length === 0 ? value : { ...value, code: ["[", join([value.code, ...stores]), "][0]"] };
  };
}

function claimResult(site: CallSite, bits: number, exact: boolean): Value {
  const { b, callee, node } = site;
  const retained = declarationsOf(site).some((each) => returnsRetained(each) === true);
  const outside = callee.kind === "foreign" || (callee.kind === "project" && callee.manual);
  const handles = outside && retained ? b.analysis.counted.handlesIn(b.analysis.types.typeOf(node)) : [];
  if (handles.length > 0)
    return site.owned(bits, (frame, slot) => b.runtime("transfer", frame, slot, b.file.kinds(handles), site.code()));

  let code: Code;
  if (callee.kind !== "project") code = site.code();
  else if (exact) {
    const announce = (operand?: Code): Code =>
      b.runtime("expect", b.frame, ...(operand === undefined ? [] : [operand]));
    if (!b.analysis.returnsCounted(callee.definition!) || site.wrapLast(announce)) code = site.code();
    else if (site.receiver !== undefined && site.self === undefined && site.receiver.node.kind !== K.SuperKeyword) {
      site.receiver.code = announce(site.receiver.code);
      code = site.code();
    } else
      code =
        site.self !== undefined && site.receiver !== undefined
          ? site.code(site.fn.code, announce(site.self))
          : site.code(announce(site.fn.code));
  } else {
    const stash = b.stash();
    const fn: Code = ["(", stash, " = ", b.runtime("callee", site.fn.code), ")"];
    const announce = (operand: Code): Code => b.runtime("expectOf", b.frame, stash, operand);
    if (site.wrapLast(announce)) code = site.code(fn);
    else
      code =
        site.receiver !== undefined
          ? site.code(fn, announce(site.self!))
          : site.code(["(", fn, ", ", announce(stash), ")"]);
  }
  const entry = retained ? "claimRetained" : callee.kind === "project" ? "claim" : "retain";
  return site.owned(bits, (frame, slot) => b.runtime(entry, frame, slot, code), "the result, handed over");
}

function construct(site: CallSite): Value {
  const { b, node, callee } = site;
  const bits = b.analysis.bitsOf(node);
  site.lowerCallee(false);
  site.lowerArguments();
  const writeBack = passArguments(site);
  site.run(true);
  const type = b.analysis.types.typeOf(node);
  const isOurs = callee.kind !== "foreign" || (type !== undefined && b.analysis.counted.isManaged(type));
  if ((bits & COUNTED) === 0 || !isOurs) return writeBack(site.plain());
  const operands = [site.fn.code, ...site.args.map(({ code }) => code)];
  // An instance of the program's subclass of a library's class is freed as the library's own are.
  const handle = bits & EXPOSES && type !== undefined ? b.analysis.notebook.handleOf(type) : undefined;
  const made = site.owned(
    bits,
    (frame, slot) => {
      const code = b.runtime("construct", frame, slot, ...operands);
      return handle === undefined
        ? code
        : b.runtime("subclassed", b.file.kinds([handle, ...handle.notes.handles.values()]), code);
    },
    "a new instance",
  );
  return writeBack(made);
}

/** `super(…)` and `import(…)`. */
function callKeyword(site: CallSite): Value {
  const { b, node, callee } = site;
  site.fn = uncounted(span(syntax.calleeOf(node)));
  site.lowerArguments();
  passArguments(site);
  site.run(true);
  const given = site.args.find((argument) => b.analysis.bitsOf(argument.node) & EXPOSES);
  if (
    callee.kind === "noted" &&
    callee.notes.name === "standard" &&
    given !== undefined &&
    !storingBase(b.analysis, node)
  ) {
    b.file.reporter.report("unsupported", given.node, {
      construct: "a built-in class's constructor",
      advice: "Call `super()` without it, and add it afterwards.",
    });
  }
  // TypeScript looks for `super(…)` as a statement of its own, to put the parameter properties after it.
  return uncounted(site.code());
}

/** `view.subarray(…)`, `mat.ptr(…)` or `new Uint8Array(view.buffer)`. */
function callForView(site: CallSite, source: Node): Value {
  const { b } = site;
  site.lowerCallee(false);
  site.lowerArguments();
  site.run(!isHarmless(site) && site.callee.kind !== "noted");
  const owner = site.args.find(({ node }) => node === source) ?? site.receiver!;
  return lowerView(b, site.node, owner, site.code(), () => {
    const [first, second] = twice(b, source, owner, !assigns(site.node));
    owner.code = first;
    return [site.code(), second];
  });
}
