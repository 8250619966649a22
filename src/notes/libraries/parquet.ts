import { defineNotes, type Handle, type MemberNote, type Notes, type TypeNote } from "../define.ts";
import { has } from "./recognise.ts";
import { leftToFinalizer } from "./stand-ins.ts";
import { rustObject } from "./wasm-bindgen.ts";

const memory: TypeNote = { ...rustObject, plain: true };
const bytes = (value: Handle): number => (value.__wbg_ptr === 0 ? 0 : (value.heldBytes ?? value.getArrayMemorySize()));
const columns: TypeNote = {
  ...memory,
  bytes,
  standIn: (value) => leftToFinalizer(value, "__wbg_ptr", "free", bytes(value)),
};
const movesReceiver: MemberNote = { receiver: "consumed" };
const borrowsUntilSettled: MemberNote = { receiver: "untilSettled" };

export const parquet: Notes = defineNotes({
  package: "parquet-wasm",
  versions: "~0.8.0",
  root: has("readParquet", "writeParquet", "WriterPropertiesBuilder"),
  types: {
    ColumnChunkMetaData: { ...memory, is: has("__wbg_ptr", "columnPath", "encodings") },
    FileMetaData: { ...memory, is: has("__wbg_ptr", "createdBy", "keyValueMetadata") },
    ParquetFile: { ...memory, is: has("__wbg_ptr", "metadata", "read", "stream") },
    ParquetMetaData: { ...memory, is: has("__wbg_ptr", "numRowGroups") },
    RecordBatch: { ...columns, is: has("__wbg_ptr", "withSchema", "intoFFI") },
    RowGroupMetaData: { ...memory, is: has("__wbg_ptr", "totalByteSize", "columns") },
    Schema: { ...memory, is: has("__wbg_ptr", "withMetadata", "intoFFI") },
    Table: { ...columns, is: has("__wbg_ptr", "recordBatches", "intoFFI") },
    // This class has no members but its free method.
    WriterProperties: {
      ...memory,
      is: (value) =>
        typeof value.__wbg_ptr === "number" &&
        (value.constructor?.name === "WriterProperties" ||
          Object.getOwnPropertyNames(Object.getPrototypeOf(value)).length === 3),
    },
    WriterPropertiesBuilder: { ...memory, is: has("__wbg_ptr", "setColumnCompression") },
    // These hand out raw addresses, which are used after the last mention of the object. So they are not plain.
    FFIStream: {
      ...rustObject,
      is: has("__wbg_ptr", "arrayAddrs"),
      frees: ["free", "drop"],
    },
    FFIData: { ...rustObject, is: has("__wbg_ptr", "arrayAddr", "schemaAddr") },
    FFISchema: { ...rustObject, is: has("__wbg_ptr", "addr") },
  },
  // A getter makes a new object on each read.
  defaults: { read: { result: "owned" } },
  members: {
    "ParquetFile.read": borrowsUntilSettled,
    "ParquetFile.stream": borrowsUntilSettled,
    "RecordBatch.into*": movesReceiver,
    "RecordBatch.withSchema": { args: ["consumed"] },
    "Schema.into*": movesReceiver,
    "Table.into*": movesReceiver,
    // The setters look fluent, but each gives a new object.
    "WriterPropertiesBuilder.set*": movesReceiver,
    "WriterPropertiesBuilder.build": movesReceiver,
    transformParquetStream: { args: ["borrowed", "consumed"] },
    writeParquet: { args: ["consumed", "consumed"] },
  },
});
