// Two ways to make a call, one at a time and in this process.
import { interleave, medianRatio, medians } from "./support.mjs";

const ROUNDS = 21;

export const cpuMicroseconds = () => process.cpuUsage().user + process.cpuUsage().system;
export const elapsedMicroseconds = () => performance.now() * 1000;

/** `sides` has ours first. `check` gets the last answer of each round. */
export async function compare(report, { title, against, limit, sizes, clock, check }, sides) {
  const rounds = (calls) =>
    Object.fromEntries(
      Object.entries(sides).map(([name, call]) => [
        name,
        async () => {
          const start = clock();
          for (let made = 1; made < calls; made++) await call();
          const answer = await call();
          const each = (clock() - start) / calls;
          check(answer);
          return each;
        },
      ]),
    );
  await interleave(1, rounds(sizes.warmUp));
  const samples = await interleave(ROUNDS, rounds(sizes.round));
  const [ours, theirs] = Object.values(samples);
  const ratios = ours.map((value, round) => value / theirs[round]);
  report.figures(title, medians(samples), "µs");
  report.figures("Their ratio in a round", { lowest: Math.min(...ratios), highest: Math.max(...ratios) }, "times");
  report.atMost(against, medianRatio(ours, theirs), limit);
}
