// The same two calls on undici's lowest interface, which is the least that any client on it can cost.
import { Agent } from "undici";
import { PROJECTIONS } from "../workload.mjs";

const PATHS = {
  get_user: ({ id }) => `/users/${encodeURIComponent(id)}`,
  search_issues: ({ query, limit }) => `/trackers/1/search?query=${encodeURIComponent(query)}&limit=${limit}`,
};

export function open() {
  const { API_URL: origin, API_TOKEN } = process.env;
  const agent = new Agent({ headersTimeout: 0, bodyTimeout: 0 });
  const get = (path) =>
    new Promise((resolve, reject) => {
      const chunks = [];
      agent.dispatch(
        { origin, path, method: "GET", headers: { authorization: `Bearer ${API_TOKEN}` } },
        {
          onRequestStart() {},
          onResponseStart: (_, status) => status === 200 || reject(new Error(`HTTP ${status}`)),
          onResponseData: (_, chunk) => chunks.push(chunk),
          onResponseEnd: () => resolve(chunks.length === 1 ? chunks[0] : Buffer.concat(chunks)),
          onResponseError: (_, error) => reject(error),
        },
      );
    });
  return {
    async call(tool, text) {
      const body = await get(PATHS[tool](JSON.parse(text)));
      return JSON.stringify(PROJECTIONS[tool](JSON.parse(body.toString())));
    },
  };
}
