/** Users' files in the store, each under the hash of its content. */
import { createReadStream } from "node:fs";
import { createWhole, ifPresent } from "../files.js";
import { hashFile } from "../hash.js";
import type { Store } from "./store.js";

export const FILES_AT_ONCE = 8;

/** A folder for each file lets one listing tell whether it is there. */
const folderOf = (sha256: string): string => `files/${sha256}`;
export const fileKey = (sha256: string): string => `${folderOf(sha256)}/content`;

export async function uploadFile(store: Store, sha256: string, path: string): Promise<void> {
  if ((await store.list(folderOf(sha256))).length > 0) return;
  await store.put(fileKey(sha256), { [Symbol.asyncIterator]: () => createReadStream(path)[Symbol.asyncIterator]() });
}

/** Puts a file at `path`, unless it is there already. A damaged one leaves the store, so that it is sent again. */
export async function downloadFile(store: Store, sha256: string, path: string): Promise<void> {
  if ((await ifPresent(hashFile(path))) === sha256) return;
  await createWhole(path, async (aside) => {
    if ((await store.download(fileKey(sha256), aside)) && (await hashFile(aside)) === sha256) return;
    await store.remove(fileKey(sha256));
    throw new Error(`The stored file ${store.locate(fileKey(sha256))} is missing or damaged`);
  });
}
