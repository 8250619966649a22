// Stores: to variables, fields and elements, and `delete`.
import * as ts from "typescript/ast";
import { type Node, SyntaxKind as K } from "typescript/ast";
import { mayBeDecorated } from "../classify/decorated.ts";
import { COUNTED, LASTING } from "../classify/flow/flags.ts";
import type { Qualifier } from "../classify/qualifiers.ts";
import { assign, type Code, constant, form, NOTHING, sequence, span, splice } from "../ir/code.ts";
import { type Invocation, owning, runtime } from "../ir/runtime.ts";
import * as syntax from "../syntax.ts";
import {
  accessCode,
  type Chain,
  edgeKey,
  keyFieldOf,
  lowerBase,
  lowerChain,
  mayRunCode,
  readMember,
  declarerOf,
} from "./access.ts";
import { type Builder, uncounted, type Value } from "./builder.ts";
import { assigns, lower, lowerOperands, twice } from "./expressions.ts";
import { assignPattern } from "./patterns.ts";
import { mayBeObject } from "./primitives.ts";
import { qualifiedHolder } from "./unnamed-stores.ts";
import { keepersOf, readVariable, writeVariable } from "./variables.ts";

/** A target of a store, whose object and key have been evaluated. */
interface Destination {
  /** Code that evaluates the object and the key, to run before `read` or `write`. */
  setup: Code[];
  read(): Value;
  write(value: Value): Code;
}

/** Whether a store to `target` needs anything inserted. */
export function isCountedPlace(b: Builder, target: Node): boolean {
  const { analysis } = b;
  const node = syntax.unwrap(target);
  if (!syntax.isAccess(node)) {
    const binding = analysis.bindingOf(node);
    return binding === undefined ? ts.isIdentifier(node) && analysis.isCounted(node) : analysis.holds(binding);
  }
  return analysis.isCounted(node) || isLength(b, node);
}

/** Whether the node is the `length` of an array that may own something. */
function isLength({ analysis }: Builder, node: Node): boolean {
  if (!syntax.isAccess(node) || syntax.memberName(node) !== "length") return false;
  return (
    analysis.isCounted(node.expression) &&
    (analysis.isOpaque(node.expression) || analysis.shapesOf(node.expression).some(({ kind }) => kind === "array"))
  );
}

/** Whether the object is a namespace, or a CommonJS module's `module` or exports, which only the project's files read. */
function isOwnModule({ analysis }: Builder, node: Node): boolean {
  const shapes = analysis.isOpaque(node) ? [] : analysis.shapesOf(node);
  // Another file may store to a module's exports before the module itself does.
  if (shapes.length > 0 && shapes.every((shape) => shape.kind === "module" && !shape.bitsOf("escaped"))) return true;
  const isNamed =
    /^(module|exports|module\.exports)$/.test(node.getText()) && analysis.bindingOf(syntax.rootOf(node)) === undefined;
  return isNamed && !analysis.isPublic(node.getSourceFile());
}

/** Outside strict mode, a store that fails does so silently. */
function inModeOf(node: Node, call: Invocation): Invocation {
  return syntax.isSloppy(node) ? { ...call, through: "sloppy" } : call;
}

/** A variable that no module declares is a property of the global object. */
function globalPlace(b: Builder, name: ts.Identifier): Destination {
  const write = (given: Value): Code => {
    const code = storeField(b, name, undefined, uncounted("globalThis"), name, given, (value) =>
      assign(name.text, value),
    );
    b.use([], true);
    return code;
  };
  return { setup: [], read: () => readVariable(b, name), write };
}

function placeOf(b: Builder, target: Node, value: Node | undefined): Destination {
  const { analysis } = b;
  const node = syntax.unwrap(target);
  if (!syntax.isAccess(node)) {
    const binding = analysis.bindingOf(node);
    if (binding === undefined) return globalPlace(b, node as ts.Identifier);
    const weak = analysis.qualifier(binding) === "Weak";
    return {
      setup: [],
      read: () => readVariable(b, node),
      write: (given) =>
        writeVariable(
          b,
          value ?? node,
          binding,
          given,
          assign(binding.name, weak ? runtime("loadWeak", given.code) : given.code),
          false,
        ),
    };
  }
  const setup: Code[] = [];
  const settle = (operand: Node, lowered: Value): Value => {
    if (operand.kind === K.SuperKeyword) return { ...lowered, code: "super" };
    const [first, second] = twice(b, operand, lowered, value === undefined ? false : !assigns(value));
    // A variable is named again, but what keeps it alive must still run.
    setup.push(typeof first === "object" && "start" in first ? "" : first);
    return { ...lowered, code: second };
  };
  const object = settle(node.expression, lower(b, node.expression));
  const index = ts.isElementAccessExpression(node) ? node.argumentExpression : undefined;
  const key = index && settle(index, lower(b, index));
  const member = (_: Node, objectCode: Code, keyCode: Code | undefined): Code =>
    keyCode === undefined
      ? form("member", objectCode, (node as ts.PropertyAccessExpression).name.text)
      : form("element", objectCode, keyCode);
  const declared = analysis.members.declaredAt(node);
  const write = (given: Value): Code => {
    const qualifier = analysis.qualifiers.ofDeclared(declared);
    const assignment = (code: Code): Code => assign(member(node, object.code, key?.code), code);
    // A setter, or a manual class's field, does its own counting.
    if (analysis.isAccessor(declared) || declared?.origin.kind === "manual") {
      b.use([object, given], true);
      return assignment(
        (analysis.isAccessor(declared) && declared!.origin.kind === "compiled") || qualifier
          ? given.code
          : runtime("published", given.code),
      );
    }
    const holder =
      node.expression.kind === K.SuperKeyword
        ? "this"
        : isOwnModule(b, node.expression)
          ? runtime("rooted", object.code)
          : object.code;
    const isElement = key !== undefined || syntax.memberName(node) === "length";
    let code: Code;
    if (
      isElement &&
      value !== undefined &&
      !analysis.isCounted(value) &&
      !analysis.usesQualifiers &&
      !mayRunCode(b, node)
    ) {
      b.use([object]);
      code = inModeOf(node, runtime("overwritten", holder, key?.code ?? constant("length"), assignment(given.code)));
    } else if (qualifier === undefined && isElement) {
      const target = declared === undefined && key !== undefined ? qualifiedHolder(b, node.expression, holder) : holder;
      const call = inModeOf(node, runtime("setElement", target, key?.code ?? constant("length"), given.code));
      code = b.keep(value ?? node, call, given, { others: [object], effect: mayRunCode(b, node) });
    } else {
      const name = ts.isPropertyAccessExpression(node) ? node.name : index!;
      // The assignment's own value is the original, not the copy.
      const original = qualifier === "Copy" ? b.stash() : undefined;
      code = storeField(
        b,
        node,
        qualifier,
        { ...object, code: holder },
        name,
        { ...given, code: original ?? given.code },
        assignment,
      );
      if (original !== undefined) code = sequence([assign(original, given.code), code], original);
    }
    b.use([], true);
    return code;
  };
  return {
    setup: setup.filter((each) => each !== ""),
    read: () => readMember(b, node, object, key, undefined, member),
    write,
  };
}

export function copyOf(b: Builder, node: Node, given: Value): Value {
  b.use([given], true);
  return b.own(node, LASTING, [given], owning("copied", given.code), "a copy");
}

/** Stores `given` in the field `name` of `holder`, as its qualifier says. `assignment` gives the code of the store itself. */
export function storeField(
  b: Builder,
  node: Node,
  qualifier: Qualifier | undefined,
  holder: Value,
  name: Node,
  given: Value,
  assignment: (code: Code) => Code,
  key: Code = constant(edgeKey(name)),
): Code {
  const keyField = keyFieldOf(b, name);
  if (keyField !== undefined) key = form("member", holder.code, keyField);
  const value = qualifier === "Copy" ? copyOf(b, node, given) : given;
  const runsCode = syntax.isAccess(node) && mayRunCode(b, node);
  const isHandler = syntax.isAccess(node) && ts.isIdentifier(name) && /^on[a-z]+$/.test(name.text);
  const usual = isHandler ? "storeHandler" : runsCode ? "storeOrSet" : "store";
  // A plain body is foreign code that can read private fields.
  const ofPrivate = (field: ts.PrivateIdentifier): "store" | "storePrivate" =>
    b.analysis.mayRunPlain(declarerOf(field)) ? "store" : "storePrivate";
  const entry = ts.isPrivateIdentifier(name) ? ofPrivate(name) : usual;
  if (qualifier !== "Unretained" && qualifier !== "Autoreleasing" && qualifier !== "Weak") {
    const stored = assignment(mayBeDecorated(b.analysis, name) ? runtime("published", value.code) : value.code);
    const call = inModeOf(node, runtime(entry, holder.code, key, stored));
    return b.keep(node, call, value, { others: [holder], effect: runsCode, namesHolder: true });
  }
  b.use([holder, value], runsCode);
  if (qualifier === "Unretained") return assignment(value.code);
  if (qualifier === "Autoreleasing") return assignment(runtime("autoreleasing", value.code));

  const zero = ts.isPrivateIdentifier(name)
    ? form("arrow", b.name("value"), assign(form("member", b.name("value"), name.text), NOTHING))
    : undefined;
  const stored = assignment(runtime("loadWeak", value.code));
  return runtime("storeWeak", holder.code, key, stored, zero, holder.slot && form("header", holder.slot));
}

/** Stores a value that something else keeps alive. With `immediate` false, gives a pattern's target that does so. */
export function storeInto(
  b: Builder,
  target: Node,
  code: Code,
  immediate: boolean,
  keepers: Value["keepers"] = [],
  stored: Code = code,
): Code {
  if (!isCountedPlace(b, target)) return immediate ? assign(form("copy", target), code) : lower(b, target).code;
  const place = placeOf(b, target, undefined);
  if (immediate) return sequence(place.setup, place.write({ code, keepers }));
  const store = runtime("target", form("arrow", code, place.write({ code: stored, keepers })));
  return form("member", sequence(place.setup, store), "value");
}

export function lowerAssignment(b: Builder, node: ts.BinaryExpression): Value {
  const { left, right } = node;
  const operator = node.operatorToken.kind;
  if (syntax.isLiteralHolder(left)) return assignPattern(b, left, right, lower(b, right), b.analysis.isCounted(right));
  // Arithmetic leaves a number, and the release of the target's old value can wait.
  const isArithmetic = operator !== K.EqualsToken && !syntax.isLogicalAssignment(node);
  if (isArithmetic ? !isLength(b, syntax.unwrap(left)) : !isCountedPlace(b, left)) return assignUncounted(b, node);
  const place = placeOf(b, left, right);
  const finish = (code: Code, value: Value): Value => ({
    ...value,
    code: form("sequence", place.setup, code),
  });
  if (operator === K.EqualsToken) {
    const value = lower(b, right);
    const code = place.write(value);
    return place.setup.length === 0 && !needsParentheses(node) ? { ...value, code } : finish(code, value);
  }
  const old = place.read();
  const symbol = node.operatorToken.getText().slice(0, -1);
  if (!syntax.isLogicalAssignment(node)) {
    const operand = lower(b, right);
    b.use([old, operand], true);
    return finish(place.write(uncounted(form("binary", old.code, symbol, form("group", operand.code)))), uncounted(""));
  }
  const [code, value] = b.maybe(() => {
    const given = lower(b, right);
    return [place.write(given), given] as const;
  });
  return finish(form("binary", old.code, symbol, form("group", code)), {
    code: "",
    keepers: [...old.keepers, ...value.keepers],
  });
}

function needsParentheses(node: Node): boolean {
  return !ts.isExpressionStatement(node.parent) && !ts.isParenthesizedExpression(node.parent);
}

function assignUncounted(b: Builder, node: ts.BinaryExpression): Value {
  const target = syntax.unwrap(node.left);
  const object = syntax.isAccess(target) ? lower(b, target.expression) : undefined;
  const key = ts.isElementAccessExpression(target) ? lower(b, target.argumentExpression) : undefined;
  const binding = b.analysis.bindingOf(target);
  const old = { code: "", keepers: binding === undefined ? [] : keepersOf(b, binding) };
  const value = syntax.isLogicalAssignment(node) ? b.maybe(() => lower(b, node.right)) : lower(b, node.right);
  const converts =
    node.operatorToken.kind !== K.EqualsToken && (mayBeObject(b, node.left) || mayBeObject(b, node.right));
  b.use([object ?? [], key ?? [], old, value].flat(), converts || (syntax.isAccess(target) && mayRunCode(b, target)));
  const left = object === undefined ? span(target) : accessCode(target as syntax.AccessNode, object.code, key?.code);
  const code = splice(node, [
    [target, left],
    [node.right, value.code],
  ]);
  return b.analysis.bitsOf(node) & COUNTED ? { ...value, code } : uncounted(code);
}

/** `++` and `--`, which matter only on the length of an array. */
export function lowerUpdate(b: Builder, node: ts.PrefixUnaryExpression | ts.PostfixUnaryExpression): Value {
  if (!syntax.isTarget(node.operand) || !isLength(b, syntax.unwrap(node.operand))) {
    return syntax.isTarget(node.operand) && !syntax.isAccess(syntax.unwrap(node.operand))
      ? uncounted(span(node))
      : lowerOperands(b, node);
  }
  const place = placeOf(b, node.operand, undefined);
  const [forward, back] = node.operator === K.PlusPlusToken ? ["+", "-"] : ["-", "+"];
  const code = sequence(place.setup, place.write(uncounted(form("binary", place.read().code, forward, constant(1)))));
  return uncounted(
    form("group", node.kind === K.PostfixUnaryExpression ? form("binary", code, back, constant(1)) : code),
  );
}

export function lowerDelete(b: Builder, node: ts.DeleteExpression): Value {
  const target = syntax.unwrap(node.expression);
  if (!syntax.isAccess(target)) return lowerOperands(b, node);
  const lowerLinks = (chain?: Chain): Value => {
    const object = lowerBase(b, target, chain);
    const key = ts.isElementAccessExpression(target) ? lower(b, target.argumentExpression) : undefined;
    b.use([object]);
    if (!b.analysis.isCounted(target.expression) || target.expression.kind === K.SuperKeyword) {
      return uncounted(splice(node, [[target, accessCode(target, object.code, key?.code, chain)]]));
    }
    b.use([], true);
    const [holder, holderAgain] = twice(b, target.expression, object, !assigns(target));
    const [name, nameAgain] =
      key === undefined
        ? [constant(syntax.memberName(target)!)]
        : twice(b, (target as ts.ElementAccessExpression).argumentExpression, key);
    return uncounted(runtime("erased", holder, name, form("delete", form("element", holderAgain, nameAgain ?? name))));
  };
  return target.flags & ts.NodeFlags.OptionalChain ? lowerChain(b, target, lowerLinks, "true") : lowerLinks();
}
