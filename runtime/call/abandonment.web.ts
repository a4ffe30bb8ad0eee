// When a request to a Worker ends, its timers and promises stop with no notice. So each piece of work has a beat, and
// those that still beat clean up after those that do not. Rounds are counted, as time would blame work for a busy thread.
const BEAT_MS = 200;
const MOST_MISSED_ROUNDS = 5;

const watched = new Set<{ round: number; cleanUp: (() => void) | undefined }>();
let round = 0;
let roundBeganAt = 0;

function nextRound(): void {
  round++;
  roundBeganAt = Date.now();
  for (const work of watched) {
    if (round - work.round <= MOST_MISSED_ROUNDS) continue;
    watched.delete(work);
    work.cleanUp?.();
  }
}

export function ifAbandoned(cleanUp?: () => void): () => void {
  const work = { round, cleanUp };
  const timer = setInterval(() => {
    work.round = round;
    if (Math.abs(Date.now() - roundBeganAt) >= BEAT_MS) nextRound();
  }, BEAT_MS);
  watched.add(work);
  return () => {
    clearInterval(timer);
    watched.delete(work);
  };
}
