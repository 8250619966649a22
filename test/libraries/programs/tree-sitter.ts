import { run, staysFlat } from "./cases.ts";
import type { Node, Tree, TreeCursor } from "web-tree-sitter";
import { json, live, Parser, Query } from "../../corpus/probes/tree-sitter.mjs";

const parse = (text: string): Tree => new Parser().setLanguage(json).parse(text)!;
const show = (node: Node | null): string => `${node?.type} ${node?.text}`;

/** Reuses whatever memory has been freed, so that a dangling node gives wrong answers. */
function churn(): void {
  for (let index = 0; index < 20; index++) parse(`[null, {"x": [${index}, false]}]`);
}

function nodeOutlivesItsTreeVariable() {
  const value = () => parse('{"a": [1, 2]}').rootNode.firstChild!.namedChild(0)!.childForFieldName("value")!;
  const node = value();
  churn();
  console.log(show(node), "|", show(node.parent), "|", node.tree.rootNode.type);
}

function nodesInArraysAndRecords() {
  const children = () => parse('[true, "two", 3]').rootNode.firstChild!.namedChildren;
  const [, second] = children();
  const captures = new Query(json, "(number) @n").captures(parse("[10, 20]").rootNode);
  const match = new Query(json, "(pair key: (_) @k value: (_) @v)").matches(parse('{"k": null}').rootNode)[0];
  churn();
  console.log(show(second), "|", captures.map(({ node }) => show(node)).join(), "|", show(match.captures[1].node));
}

function cachedChildrenAreReadAgain() {
  const array = parse("[1, 2, 3]").rootNode.firstChild!;
  console.log(array.namedChildren.length);
  churn();
  console.log(array.namedChildren.map(show).join(), array.children === array.children);
}

function cursorNeedsItsTree() {
  const walk = (text: string): TreeCursor => parse(text).walk().copy();
  const cursor = walk("[1]");
  churn();
  cursor.gotoFirstChild();
  console.log(cursor.nodeText);
  cursor.reset(parse('"reset"').rootNode);
  churn();
  console.log(show(cursor.currentNode));
  cursor.resetTo(walk('{"to": 1}'));
  churn();
  cursor.gotoFirstChild();
  console.log(show(cursor.currentNode));
}

function treesAreIndependent() {
  const parser = new Parser().setLanguage(json);
  let tree = parser.parse("[1]")!.copy();
  for (let index = 0; index < 3; index++) tree = parser.parse("[1]", tree)!;
  churn();
  console.log(live(), tree.rootNode.toString());
}

function treeKeepsItsParseCallback() {
  const reparse = (source: Node): Tree =>
    new Parser()
      .setLanguage(json)
      .parse((index) => source.text.slice(index))!
      .copy();
  const tree = reparse(parse("[[4, 5]]").rootNode.firstChild!.firstNamedChild!);
  churn();
  console.log(show(tree.rootNode.firstChild));
}

function lookahead() {
  console.log([...json.lookaheadIterator(1)!].includes("{"));
}

function edits() {
  const parser = new Parser().setLanguage(json);
  const query = new Query(json, "(pair key: (_) @key)");
  const text = JSON.stringify(Array.from({ length: 8 }, (_, index) => ({ index, list: [index, [index]] })));
  let latest: Node | undefined;
  staysFlat(live, () => {
    const tree = parser.parse(text)!;
    tree.walk().gotoFirstChild();
    latest = query.captures(tree.rootNode, { endIndex: 30 })[0].node;
  });
  console.log(show(latest!));
}

const cases = [
  nodeOutlivesItsTreeVariable,
  nodesInArraysAndRecords,
  cachedChildrenAreReadAgain,
  cursorNeedsItsTree,
  treesAreIndependent,
  treeKeepsItsParseCallback,
  lookahead,
  edits,
];
for (const each of cases) await run(live, each.name, each);
