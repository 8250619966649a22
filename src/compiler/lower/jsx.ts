// JSX. Its props, children and components go to a framework, and so become GC-owned.
import * as ts from "typescript/ast";
import type { Node } from "typescript/ast";
import { type Code, form, sequence, splice } from "../ir/code.ts";
import { isAccess, rootOf, walk } from "../syntax.ts";
import { type Builder, uncounted, type Value } from "./builder.ts";
import { lower } from "./expressions.ts";

export function lowerJsx(b: Builder, root: Node): Value {
  const { analysis } = b;
  const children: [Node, Code][] = [];
  const tags: Code[] = [];
  walk(root, (node) => {
    if (ts.isJsxOpeningLikeElement(node)) {
      const { tagName } = node;
      const isComponent = isAccess(tagName) || (ts.isIdentifier(tagName) && !/^[a-z]/.test(tagName.text));
      // Nothing can be put around a tag, so it is evaluated once more in front of the whole.
      if (
        isComponent &&
        analysis.isCounted(tagName) &&
        (analysis.shapesOf(tagName).length > 0 || analysis.bindingOf(rootOf(tagName))?.scope.isModule === false)
      ) {
        const keepers = [analysis.bindingOf(rootOf(tagName))].flatMap(
          (binding) => (binding && b.variables.get(binding)) ?? [],
        );
        tags.push(b.escaping(tagName, { code: form("copy", tagName), keepers }).code);
      }
    }
    if (!ts.isJsxExpression(node) && !ts.isJsxSpreadAttribute(node)) return true;
    if (node.expression !== undefined)
      children.push([node.expression, b.escaping(node.expression, lower(b, node.expression)).code]);
    return false;
  });
  b.use([], true);
  const code = splice(root, children);
  return uncounted(sequence(tags, code));
}
