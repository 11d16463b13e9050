import { startS3 as startIn } from "../../bench/rig/s3-server.js";
import { folderWith } from "./files.js";

export const startS3 = () => startIn(folderWith());
