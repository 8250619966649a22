import { staysFlat } from "../cases.ts";
import assert from "node:assert/strict";
import Yoga from "yoga-layout";
import type { Node } from "yoga-layout";
import { live } from "../../../corpus/libraries/support/yoga.mjs";
import { nextTask, runAll, staysFlatInTasks } from "./cases.ts";
import { collect } from "../../../corpus/probes/collector.mjs";
import { foreign } from "./foreign.mjs";

function box(height: number | undefined, ...children: Node[]): Node {
  const node = Yoga.Node.create();
  node.setHeight(height);
  for (const child of children) node.insertChild(child, node.getChildCount());
  return node;
}

function heightOf(node: Node): number {
  node.calculateLayout(100, undefined);
  return node.getComputedHeight();
}

async function anyWrapperKeepsTheTree() {
  const leaf = box(undefined, box(undefined, box(5)), box(7))
    .getChild(0)
    .getChild(0);
  await nextTask();
  box(1, box(2));
  assert.equal(heightOf(leaf.getParent()!.getParent()!), 12);
}

async function childMovesToAnotherParent() {
  const target = box(undefined);
  function move() {
    const source = box(undefined, box(3), box(4));
    const child = source.getChild(1);
    source.removeChild(child);
    target.insertChild(child, 0);
  }
  move();
  await nextTask();
  assert.deepEqual([live(), heightOf(target)], [2, 4]);
}

function removingAStrangerChangesNothing() {
  const [first, second] = [box(undefined, box(3)), box(undefined)];
  second.removeChild(first.getChild(0));
  assert.deepEqual([live(), heightOf(first)], [3, 3]);
}

function nodeKeepsItsConfig() {
  function coarse() {
    const config = Yoga.Config.create();
    config.setPointScaleFactor(0.1);
    return Yoga.Node.create(config);
  }
  const node = coarse();
  Yoga.Config.create().setPointScaleFactor(1);
  node.setHeight(13);
  assert.deepEqual([heightOf(node), live()], [10, 2]);
}

async function measureFunctionKeepsItsCaptures() {
  const text = box(undefined);
  function measureBy(other: Node) {
    text.setMeasureFunc(() => ({ width: 1, height: other.getHeight().value }));
  }
  measureBy(box(8));
  measureBy(box(9));
  await nextTask();
  assert.deepEqual([live(), heightOf(text)], [2, 9]);
  text.unsetMeasureFunc();
  assert.equal(live(), 1);
}

async function freesLeftIn() {
  const root = box(undefined, box(1, box(2)), box(3), box(4));
  const grandchild = root.getChild(0).getChild(0);
  root.getChild(1).free();
  assert.deepEqual([live(), heightOf(root)], [4, 5]);
  assert.equal(grandchild.getHeight().value, 2);
  root.freeRecursive();
  assert.equal(live(), 0);
  // These take the addresses that were just freed.
  const reused = box(undefined, box(6), box(7));
  Yoga.Node.destroy(box(1));
  await nextTask();
  assert.equal(heightOf(reused.getChild(0).getParent()!), 13);
}

async function uncompiledCodeMayFreeATree() {
  foreign.keep(box(undefined, box(1), box(2)).getChild(0));
  await collect();
  assert.equal(heightOf(foreign.kept().getParent()), 3);
  foreign.freeYogaTree();
  await collect();
}

function rowsComeAndGo() {
  const list = box(undefined);
  staysFlat(live, (index) => {
    list.insertChild(box(index % 7), 0);
    assert.equal(heightOf(list), index % 7);
    list.removeChild(list.getChild(0));
  });
}

async function treesComeAndGo() {
  await staysFlatInTasks(live, (index) =>
    assert.equal(heightOf(box(undefined, box(index % 7), box(1))), (index % 7) + 1),
  );
}

await runAll(live, [
  anyWrapperKeepsTheTree,
  childMovesToAnotherParent,
  removingAStrangerChangesNothing,
  nodeKeepsItsConfig,
  measureFunctionKeepsItsCaptures,
  freesLeftIn,
  uncompiledCodeMayFreeATree,
  rowsComeAndGo,
  treesComeAndGo,
]);
