// Uncompiled code that keeps a part of what it is given, and drops the rest.
const kept = [];

export const keepWeight = (model) => void kept.push(model.getWeights()[0]);
export const keepLayer = (model) => void kept.push(model.layers[1]);
export const keepView = (matrix) => void kept.push(matrix.data);
export const look = (value) => typeof value;
export const readAll = () => kept.splice(0).map((each) => (each.getWeights?.()[0] ?? each).dataSync?.()[0] ?? each[0]);
