import { hubSources } from "../../bench/rig/sources.js";
import { folderWith } from "./files.js";

export const sources = () => hubSources(folderWith());
