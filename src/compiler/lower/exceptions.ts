// `try`, `catch` and `finally`.
import * as ts from "typescript/ast";
import { type Node } from "typescript/ast";
import { LASTING } from "../classify/flow/flags.ts";
import { assign, type Code, flag, form, splice, statements } from "../ir/code.ts";
import { owning } from "../ir/runtime.ts";
import * as syntax from "../syntax.ts";
import { type Builder } from "./builder.ts";
import { evaluatesCounted, movedDeclaration, runAsWritten } from "./patterns.ts";
import { writeVariable } from "./variables.ts";
import { lowerBlock, scoped } from "./statements.ts";

export function lowerTry(b: Builder, node: ts.TryStatement): Code {
  const { tryBlock, catchClause, finallyBlock } = node;
  const protectedPart = (): [Node, Code][] => {
    if (catchClause === undefined) return [[tryBlock, lowerBlock(b, tryBlock, true)]];
    const [body, throwing] = b.jumps.catching(() => lowerBlock(b, tryBlock, true));
    const ends = b.ends;
    b.ends = [];
    b.jumps.handler(throwing);
    const handler = lowerCatch(b, catchClause, finallyBlock !== undefined);
    b.merge(ends);
    return [
      [tryBlock, body],
      [catchClause, handler],
    ];
  };
  if (finallyBlock === undefined) return splice(node, protectedPart());

  const lowerWhole = (): Code => {
    // The `finally` block owns the thrown value while it runs, because it may never go on to rethrow it.
    const held = b.analysis.throwsCounted
      ? { slot: b.slot("variable", "the thrown value", LASTING), stash: b.stash() }
      : undefined;
    const [[children, throwing], { breaks, onward }] = b.jumps.inside("finally", undefined, () =>
      b.jumps.catching(protectedPart),
    );
    const completes = b.ends.length > 0;
    b.ends = [...b.ends, ...breaks];
    b.jumps.handler(throwing);
    const caught = held && b.fill(held.slot, owning("caught", b.name("error"), flag(b.graph.suspends)));
    const cleanup = lowerBlock(b, finallyBlock);
    const rethrow =
      held &&
      b.step(undefined, { kind: "rethrow", uses: [held.slot], access: "any", from: held.slot, value: held.stash });
    const ends = b.ends;
    for (const resume of onward.values()) {
      b.ends = ends;
      resume();
    }
    b.ends = completes ? ends : [];
    if (held === undefined) return splice(node, [...children, [finallyBlock, cleanup]]);
    return form("intercept", node, children, [finallyBlock, cleanup], assign(held.stash, caught!), rethrow!);
  };
  return b.analysis.throwsCounted ? scoped(b, [node], true, lowerWhole) : lowerWhole();
}

function lowerCatch(b: Builder, node: ts.CatchClause, forced: boolean): Code {
  const { analysis } = b;
  const name = node.variableDeclaration?.name;
  const counts = analysis.throwsCounted || (name !== undefined && syntax.isPattern(name) && evaluatesCounted(b, name));
  if (!counts) {
    if (name !== undefined) runAsWritten(b, name);
    return splice(node, [[node.block, lowerBlock(b, node.block, forced, [node])]]);
  }
  const binding = name && ts.isIdentifier(name) ? analysis.bindingOf(name) : undefined;
  const error = binding?.name ?? b.name("error");
  const take = owning("caught", error, flag(b.graph.suspends));
  const block = lowerBlock(b, node.block, true, [node], () => {
    if (binding !== undefined && analysis.owns(binding)) {
      const code = b.full(name!, () => {
        const value = b.own(name!, LASTING, [], take, "the thrown value");
        return writeVariable(b, name!, binding, value, value.code, true);
      });
      return statements(code);
    }
    const slot = b.slot("variable", "the thrown value", name === undefined ? 0 : LASTING);
    const taken = b.fill(slot, take);
    const moved =
      name !== undefined && syntax.isPattern(name)
        ? movedDeclaration(b, "let", name, { code: error, keepers: [slot] })
        : "";
    return [statements(taken), moved];
  });
  if (name === undefined) return splice(node, [[node.block, form("catchAs", error, block)]]);
  return splice(node, [...(binding === undefined ? [[name, error] as const] : []), [node.block, block]]);
}
