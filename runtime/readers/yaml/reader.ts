import { decodeText } from "../decode.js";

export async function YAML_READER(bytes: Uint8Array, contentType: string): Promise<unknown> {
  return (await import("./convert.js")).readYaml(decodeText(bytes, contentType));
}
