/** A stream is read anew if its write has to be tried again. */
export type Content = string | AsyncIterable<string | Uint8Array>;

export interface Entry {
  key: string;
  bytes: number;
  /** In milliseconds since the epoch. */
  writtenAt: number;
}

/** Named objects, in a folder or in S3. Keys are paths with forward slashes. */
export interface Store {
  /** Where the object is, for people to read. */
  locate(key: string): string;
  /** Writes an object, which appears whole or not at all. */
  put(key: string, content: Content): Promise<void>;
  get(key: string): Promise<string | undefined>;
  /** Copies an object to a file, and says whether there was one. */
  download(key: string, path: string): Promise<boolean>;
  /** The keys of all objects below the folder `prefix`, sorted. */
  list(prefix: string): Promise<string[]>;
  /** All that takes up room below the folder `prefix`, what killed writers left included. */
  inventory(prefix: string): Promise<Entry[]>;
  remove(key: string): Promise<void>;
  /** Throws an `InputError` if writing here is sure to fail. */
  checkWritable(): Promise<void>;
}
