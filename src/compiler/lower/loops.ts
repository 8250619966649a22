// Loops.
import * as ts from "typescript/ast";
import type { Node } from "typescript/ast";
import { COUNTED, LASTING } from "../classify/flow/flags.ts";
import { assign, at, type Code, form, type Span, splice, statements, ZERO } from "../ir/code.ts";
import { keepToEnd } from "../ir/graph.ts";
import { owning, runtime } from "../ir/runtime.ts";
import * as syntax from "../syntax.ts";
import type { Builder, Value } from "./builder.ts";
import { lowerDeclarations } from "./declarations.ts";
import { lower, lowerFull } from "./expressions.ts";
import {
  assignPattern,
  bindNames,
  bindsCounted,
  evaluatesCounted,
  mentionsCounted,
  movedDeclaration,
  needsSource,
  onlyUnpacks,
  runAsWritten,
} from "./patterns.ts";
import { lowerBody, scoped } from "./statements.ts";
import { isCountedPlace, storeInto } from "./stores.ts";
import { boxDeclarations } from "./variables.ts";
import { asyncSource } from "./noted-calls.ts";

type Children = [Node | Span, Code][];

export function lowerLoop(b: Builder, node: Node, labels: ts.LabeledStatement[]): Code {
  const names = labels.map(({ label }) => label.text);
  const whole = (children: Children): Code => splice(labels[0] ?? node, children);
  if (ts.isForStatement(node)) return lowerFor(b, node, names, whole);
  if (ts.isForOfStatement(node) || ts.isForInStatement(node)) return lowerEach(b, node, names, whole);
  const { expression, statement } = node as ts.WhileStatement;
  let test: Code = "";
  const lowerTest = (): boolean => ((test = lowerFull(b, expression)), true);
  const first = ts.isWhileStatement(node);
  const body = loop(
    b,
    names,
    () => first && lowerTest(),
    () => lowerBody(b, statement),
    () => !first && lowerTest(),
  );
  return whole(
    first
      ? [
          [expression, test],
          [statement, body],
        ]
      : [
          [statement, body],
          [expression, test],
        ],
  );
}

/** `head` runs before each pass and `tail` after it. Each says whether the loop can end there. */
function loop(b: Builder, labels: string[], head: () => boolean, lowerPass: () => Code, tail: () => boolean): Code {
  const start = b.join();
  const exits = head() ? b.ends : [];
  const [body, { breaks, continues }] = b.jumps.inside("loop", labels, lowerPass);
  b.merge(continues);
  const ending = tail() ? b.ends : [];
  b.link(b.ends, start);
  b.ends = [];
  b.merge([...exits, ...ending, ...breaks]);
  return body;
}

function lowerFor(b: Builder, node: ts.ForStatement, labels: string[], whole: (children: Children) => Code): Code {
  const { initializer, condition, incrementor, statement } = node;
  return scoped(b, [node], false, (bindings) => {
    const children: Children = [];
    if (initializer !== undefined) {
      children.push([
        initializer,
        ts.isVariableDeclarationList(initializer)
          ? lowerDeclarations(b, initializer, boxDeclarations(b, bindings))
          : lowerFull(b, initializer),
      ]);
    }
    const head = (): boolean => {
      if (condition !== undefined) children.push([condition, lowerFull(b, condition)]);
      return condition !== undefined;
    };
    const tail = (): boolean => {
      const copies = bindings
        .filter((binding) => binding.kind === "let" && b.analysis.isBoxed(binding))
        .map((binding) => {
          const slot = b.variables.get(binding)!;
          return assign(b.file.boxName(binding), b.fill(slot, owning("rebox"), undefined, [slot]));
        });
      if (incrementor !== undefined) children.push([incrementor, [form("leading", copies), lowerFull(b, incrementor)]]);
      else if (copies.length > 0) children.push([at(statement.pos - 1), [form("leading", copies), ZERO]]);
      return false;
    };
    const body = loop(b, labels, head, () => lowerBody(b, statement), tail);
    return whole([...children, [statement, body]]);
  });
}

/** `for…of` and `for…in`. The source lasts for the whole loop, and each pass has its own variables. */
function lowerEach(
  b: Builder,
  node: ts.ForOfStatement | ts.ForInStatement,
  labels: string[],
  whole: (children: Children) => Code,
): Code {
  const { analysis } = b;
  const { initializer, expression, statement } = node;
  const awaits = ts.isForOfStatement(node) && node.awaitModifier !== undefined;
  const simple = !ts.isForOfStatement(node) || (!awaits && analysis.isArrayLike(expression));
  const region = b.open();
  let source = lower(b, expression);
  if (!simple && analysis.bitsOf(expression) & COUNTED && source.reader === undefined) {
    const iterable = source;
    const cursor = b.own(
      expression,
      LASTING,
      [iterable],
      awaits
        ? owning("iterate", asyncSource(b, expression, iterable), "true")
        : onlyUnpacks(initializer)
          ? owning("iterate", iterable.code, "false", "true")
          : owning("iterate", iterable.code),
      "the iterator",
    );
    source = { code: cursor.code, keepers: [...iterable.keepers, ...cursor.keepers] };
  }
  const own = b.graph.slots.slice(region.count).filter((slot) => slot.last === Infinity);
  for (const slot of own) {
    slot.kind = "variable";
    if (!simple && source.keepers.includes(slot)) keepToEnd(slot);
  }
  // Leaving the loop early closes the iterator, which may still need the source.
  const closes = (): void => b.use([source], !simple, simple ? "inspects" : "any");
  const element: Value = {
    code: "",
    keepers: source.keepers,
    isSteady: simple ? analysis.isSteady(expression, undefined) : source.reader?.steady === "values",
    reader: source.reader,
  };
  let head: Code | undefined;
  const lowerPass = (): Code =>
    lowerBody(b, statement, node, () => {
      const [replacement, prologue] = bindElement(b, initializer, element, ts.isForOfStatement(node));
      head = replacement;
      return prologue;
    });
  const body = loop(
    b,
    labels,
    () => (closes(), true),
    simple ? lowerPass : () => b.jumps.inside("cleanup", undefined, lowerPass)[0],
    () => false,
  );
  closes();
  const lowered = whole([
    ...(head === undefined ? [] : [[initializer, head] as Children[0]]),
    [expression, source.code],
    [statement, body],
  ]);
  return b.closeBlock(region, node, lowered, own);
}

/** Makes the loop's variables own their values. Returns new code for its head, if that has to move, and the pass's start. */
function bindElement(b: Builder, head: Node, element: Value, counts: boolean): [Code | undefined, Code] {
  const given = b.name("p0");
  const moved = form("declare", "const", given);
  const value = { code: given, keepers: element.keepers };
  if (!ts.isVariableDeclarationList(head)) {
    if (syntax.isLiteralHolder(head) && mentionsCounted(b, head))
      return [
        moved,
        statements(
          form(
            "group",
            b.full(head, () => assignPattern(b, head, head, value, true).code),
          ),
        ),
      ];
    if (isCountedPlace(b, head))
      return [moved, statements(b.full(head, () => storeInto(b, head, given, true, element.keepers)))];
    runAsWritten(b, head);
    return [undefined, ""];
  }
  const { name } = head.declarations[0];
  if (!counts && ts.isIdentifier(name) && !bindsCounted(b, name)) return [undefined, ""];
  if (syntax.isPattern(name) && (needsSource(b, name) || evaluatesCounted(b, name))) {
    const keyword = head.flags & ts.NodeFlags.Const ? "const" : head.flags & ts.NodeFlags.Let ? "let" : "var";
    return [moved, movedDeclaration(b, keyword, name, value)];
  }
  runAsWritten(b, name);
  let bound: Code[] = [];
  const end = b.full(name, () => ((bound = bindNames(b, name, element)), ZERO));
  if (head.flags & ts.NodeFlags.Using && bindsCounted(b, name)) bound.push(runtime("freeing", form("copy", name)));
  return [undefined, statements(...bound, end)];
}
