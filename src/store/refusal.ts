import { codeOf } from "../errors.js";

/** Whether a store's failure is an answer, such as a lack of rights, which asking again will not change. */
export function isRefusal(error: unknown): boolean {
  const { name, $metadata } = error as Error & { $metadata?: { httpStatusCode?: number } };
  return (
    [400, 401, 403, 404].includes($metadata?.httpStatusCode ?? 0) ||
    name === "CredentialsProviderError" ||
    ["EACCES", "EPERM", "EROFS", "ENOTDIR", "EISDIR", "ENAMETOOLONG"].includes(codeOf(error) ?? "")
  );
}
