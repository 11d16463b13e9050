import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { CreateBucketCommand, PutObjectCommand, S3Client } from "@aws-sdk/client-s3";
import getPort from "get-port";
import which from "which";
import { built } from "../../src/package.js";
import { until } from "./processes.js";

function findWeed(): string {
  const prefix = built("../node_modules/.cache/seaweedfs");
  const found = which.sync("weed", { nothrow: true }) ?? join(prefix, "bin/weed");
  if (existsSync(found)) return found;
  if (!which.sync("micromamba", { nothrow: true }))
    throw new Error("The S3 tests need SeaweedFS: put weed or micromamba on PATH.");
  execFileSync("micromamba", ["create", "-qy", "-p", prefix, "-c", "conda-forge", "seaweedfs"]);
  return found;
}

/** Starts SeaweedFS on loopback with the bucket `evals`, and points this process's AWS settings at it. */
export async function startS3(dir: string): Promise<{ stop(): Promise<void> }> {
  for (const name of Object.keys(process.env)) if (name.startsWith("AWS_")) delete process.env[name];
  const credentials = { accessKeyId: "test-key", secretAccessKey: "test-secret-0123456789" };
  Object.assign(process.env, {
    AWS_EC2_METADATA_DISABLED: "true",
    AWS_ACCESS_KEY_ID: credentials.accessKeyId,
    AWS_SECRET_ACCESS_KEY: credentials.secretAccessKey,
  });
  const ports: Record<string, number> = {};
  for (const service of ["master", "volume", "filer", "s3"]) {
    for (const suffix of ["port", "port.grpc"]) ports[`${service}.${suffix}`] = await getPort({ host: "127.0.0.1" });
  }
  const flags = {
    dir,
    ip: "127.0.0.1",
    "ip.bind": "127.0.0.1",
    "master.telemetry": false,
    "master.raftHashicorp": true,
    "master.volumeSizeLimitMB": 64,
    "volume.max": 200,
    "s3.port.iceberg": 0,
    ...ports,
  };
  const args = ["server", "-s3", ...Object.entries(flags).map(([name, value]) => `-${name}=${value}`)];
  const weed = spawn(findWeed(), args, { cwd: dir, env: process.env, stdio: "ignore" });
  const exited = once(weed, "exit");

  process.env.AWS_ENDPOINT_URL = `http://127.0.0.1:${ports["s3.port"]}`;
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = "true";
  const client = new S3Client({
    endpoint: process.env.AWS_ENDPOINT_URL,
    region: "us-east-1",
    forcePathStyle: true,
    credentials,
  });
  const stop = async (): Promise<void> => {
    client.destroy();
    weed.kill("SIGKILL");
    await exited;
  };
  try {
    await until(() => client.send(new CreateBucketCommand({ Bucket: "evals" })).catch(() => undefined), 60);
    await until(
      () => client.send(new PutObjectCommand({ Bucket: "evals", Key: "ready", Body: "yes" })).catch(() => undefined),
      60,
    );
  } catch (error) {
    await stop();
    throw error;
  }
  return { stop };
}
