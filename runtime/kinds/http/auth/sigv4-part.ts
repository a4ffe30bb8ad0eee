export const SIGV4 = () => import("./sigv4.js");

export type Signer = typeof SIGV4;
