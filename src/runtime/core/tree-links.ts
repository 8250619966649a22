// The names of the edges that tie a library's tree together. Debug mode reads them without loading the libraries' layer.

export const PARENT: symbol = Symbol.for("tsarc.parent");
/** The edge to a box that owns the children. In the box, each edge is its own key. */
export const CHILDREN: symbol = Symbol.for("tsarc.children");
