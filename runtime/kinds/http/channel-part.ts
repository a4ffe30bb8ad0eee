export const CHANNEL = async () => (await import("./channel.js")).openChannel;
