// Stands for code that tsarc does not compile.
let kept;

export const foreign = {
  keep: (value) => void (kept = value),
  kept: () => kept,
  call: (method) => kept[method](),
  freeYogaTree: () => kept.getParent().freeRecursive(),
  keepSiblings: () => void (kept = [...kept.parent.children]),
};
