// The names of the edges that tie a library's tree together. Debug mode reads them without loading the libraries' layer.

export const PARENT: symbol = Symbol.for("tsarc.parent");
/** A box, whose edges are named by themselves. */
export const CHILDREN: symbol = Symbol.for("tsarc.children");
