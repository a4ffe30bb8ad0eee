export const CONNECTION = () => import("./settings.js");
