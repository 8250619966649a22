// Stands for code that tsarc does not compile.
let kept;

export const foreign = {
  keep: (value) => void (kept = value),
  kept: () => kept,
  construct: (Class) => void (kept = new Class()),
  call: (method) => kept[method](),
  freeYogaTree: () => kept.getParent().freeRecursive(),
  keepSiblings: () => void (kept = [...kept.parent.children]),
};
