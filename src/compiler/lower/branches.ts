// `if`, `switch` and labelled statements.
import * as ts from "typescript/ast";
import { type Node } from "typescript/ast";
import { type Code, sequence, splice, statements } from "../ir/code.ts";
import { type Builder } from "./builder.ts";
import { lowerFull } from "./expressions.ts";
import { boxStatements, hoistFunctions, lowerBody, lowerStatement, lowerStatements, scoped } from "./statements.ts";

export function lowerIf(b: Builder, node: ts.IfStatement): Code {
  const children: [Node, Code][] = [[node.expression, lowerFull(b, node.expression)]];
  let others = b.ends;
  children.push([node.thenStatement, lowerBody(b, node.thenStatement)]);
  if (node.elseStatement !== undefined) {
    [b.ends, others] = [others, b.ends];
    children.push([node.elseStatement, lowerBody(b, node.elseStatement)]);
  }
  b.merge(others);
  return splice(node, children);
}

export function lowerLabelled(b: Builder, node: ts.LabeledStatement, outer: ts.LabeledStatement[]): Code {
  const labels = [...outer, node];
  const { statement } = node;
  // A loop's labels must stay right in front of it, inside anything that is put around it.
  if (ts.isLabeledStatement(statement) || ts.isIterationStatement(statement, false))
    return lowerStatement(b, statement, labels);
  const [code, { breaks }] = b.jumps.inside(
    "label",
    labels.map(({ label }) => label.text),
    () => lowerBody(b, statement),
  );
  b.merge(breaks);
  return splice(labels[0], [[statement, code]]);
}

/**
 * esbuild turns a function in a `case` into a `let` there, so it is hoisted out of its case only if another uses it.
 */
function isUsedByOtherCases(b: Builder, { name, parent }: ts.FunctionDeclaration): boolean {
  return b.analysis.bindingOf(name!)?.references.some(({ pos }) => pos < parent.pos || pos >= parent.end) === true;
}

export function lowerSwitch(b: Builder, node: ts.SwitchStatement): Code {
  const { caseBlock, expression } = node;
  const { clauses } = caseBlock;
  return scoped(b, [caseBlock], false, (bindings) => {
    const boxes = boxStatements(b, bindings);
    const subject = lowerFull(b, expression);
    // The functions that the cases declare are in scope from the first test on.
    const functions = clauses.flatMap((clause) => clause.statements.filter(ts.isFunctionDeclaration));
    const shared = functions.filter((fn) => isUsedByOtherCases(b, fn));
    let hoisted = hoistFunctions(b, shared);
    const entries = new Map<Node, typeof b.ends>();
    const tests = new Map<Node, Code>();
    for (const clause of clauses.filter(ts.isCaseClause)) {
      const test = lowerFull(b, clause.expression);
      tests.set(clause, sequence(hoisted, test));
      hoisted = [];
      entries.set(clause, b.ends);
    }
    let unmatched = b.ends;
    b.ends = [];
    const [children, { breaks }] = b.jumps.inside("switch", undefined, () =>
      clauses.map((clause): [Node, Code] => {
        b.merge(entries.get(clause) ?? unmatched);
        if (!entries.has(clause)) unmatched = [];
        const body = { start: clause.statements.pos, end: clause.end };
        const own = functions.filter((fn) => fn.parent === clause && !shared.includes(fn));
        const code = [
          statements(...hoisted.splice(0), ...hoistFunctions(b, own)),
          lowerStatements(b, clause.statements, body.start, body.end, false),
        ];
        return [
          clause,
          splice(clause, [
            ...(ts.isCaseClause(clause) ? [[clause.expression, tests.get(clause)!] as const] : []),
            [body, code],
          ]),
        ];
      }),
    );
    b.merge([...breaks, ...unmatched]);
    return [boxes, splice(node, [[expression, subject], ...children])];
  });
}
