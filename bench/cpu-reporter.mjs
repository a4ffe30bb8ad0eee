// Loaded ahead of a server, to tell the benchmark how much CPU the process has used.
process.on("message", () => {
  const { user, system } = process.cpuUsage();
  process.send(user + system);
});
process.on("disconnect", () => process.exit());
