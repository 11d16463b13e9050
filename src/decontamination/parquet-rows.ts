import { type AsyncBuffer, parquetMetadataAsync, parquetReadObjects, parquetSchema, type SchemaTree } from "hyparquet";
import { compressors } from "hyparquet-compressors";
import { InputError } from "../errors.js";
import { damaged, readWhole } from "./bytes.js";
import { type Row, textFields } from "./rows.js";
import type { Piece } from "./shards.js";

/** Stands for any value of a column, so that the rule for rows can choose among columns. */
function exampleOf({ element, children }: SchemaTree): unknown {
  if (children.length === 0) return element.type === "BYTE_ARRAY" ? "" : 0;
  return Object.fromEntries(children.map((child) => [child.element.name, exampleOf(child)]));
}

/** Hands over the rows of a piece's row groups, each with the fields to read and its number in the file, from 1. */
export async function readParquetRows(
  { file, start, end }: Piece,
  wanted: readonly string[],
  take: (row: Row, fields: string[], number: number) => void,
): Promise<void> {
  let readFailure: unknown;
  const bytes: AsyncBuffer = {
    byteLength: file.size,
    async slice(from, to = file.size) {
      if (from < 0 || to > file.size || from >= to) throw new Error("it points past its end");
      return readWhole(file, from, to).catch((error: unknown) => {
        readFailure = error;
        throw error;
      });
    },
  };
  const blame = (error: unknown): never => {
    throw readFailure ?? damaged(file, error);
  };
  const metadata = await parquetMetadataAsync(bytes).catch(blame);
  const example = exampleOf(parquetSchema(metadata)) as Row;
  let fields: string[];
  try {
    fields = textFields(example, wanted);
  } catch (error) {
    throw error instanceof InputError ? new InputError(`The corpus file ${file.path}: ${error.message}`) : error;
  }
  const columns = [...new Set(fields.map((field) => (Object.hasOwn(example, field) ? field : field.split(".")[0]!)))];

  let rowStart = 0;
  for (const { num_rows } of metadata.row_groups) {
    const rowEnd = rowStart + Number(num_rows);
    // A group belongs to the piece that its first row would lie in, if all rows were of one size.
    const place = (rowStart / Number(metadata.num_rows)) * file.size;
    if (place >= start && place < end && columns.length > 0) {
      const rows = await parquetReadObjects({ file: bytes, metadata, compressors, columns, rowStart, rowEnd }).catch(
        blame,
      );
      for (const [at, row] of rows.entries()) take(row, fields, rowStart + at + 1);
    }
    rowStart = rowEnd;
  }
}
