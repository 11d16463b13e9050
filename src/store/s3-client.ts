import { S3Client } from "@aws-sdk/client-s3";
import { InputError } from "../errors.js";

const STALL_MS = 15_000;

export function splitUrl(url: string): { bucket: string; key: string } {
  const [bucket, ...rest] = url.slice("s3://".length).split("/");
  if (!bucket) throw new InputError(`${url} names no bucket; write s3://bucket/prefix.`);
  return { bucket, key: rest.join("/") };
}

/** A client with the standard AWS settings. */
export function s3Client(): S3Client {
  const { env } = process;
  env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= "true";
  return new S3Client({
    // Any region will do to start with: S3 redirects to the bucket's own.
    region: env.AWS_REGION || env.AWS_DEFAULT_REGION || (env.AWS_PROFILE ? undefined : "us-east-1"),
    followRegionRedirects: true,
    // Servers other than Amazon's seldom have a DNS name for each bucket.
    forcePathStyle: Boolean(env.AWS_ENDPOINT_URL_S3 || env.AWS_ENDPOINT_URL),
    requestHandler: { connectionTimeout: STALL_MS, socketTimeout: STALL_MS },
  });
}
