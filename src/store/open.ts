import { FolderStore } from "./folder.js";
import type { Store } from "./store.js";

export const isS3 = (location: string): boolean => location.startsWith("s3://");

/** Opens `s3://bucket/prefix` or a folder. The AWS SDK is slow to import, so it is loaded only when needed. */
export async function openStore(location: string, options?: { isDurable: boolean }): Promise<Store> {
  return isS3(location) ? new (await import("./s3.js")).S3Store(location) : new FolderStore(location, options);
}
